import pytest

from metakbqa import Question
from metakbqa.envs.language.graph import Graph
from metakbqa.kb.opening import open_kb
from metakbqa.linking.linker import GRAPH_TYPES, Linker


@pytest.mark.parametrize(
    ("question", "unsaid"),
    [("Who is the winner of Nebula?", "novelist"), ("Who is the winner of the most?", "zoologist")],
)
def test_of_many_types_it_offers_those_that_the_entity_or_the_relation_leads_to(write, question, unsaid):
    rows = ["subject,relation,object", "Nebula,winner,Ursula", "Ursula,type,novelist"]
    for at in range(3 * GRAPH_TYPES):
        rows += [f"cup{at},winner,first{at}", f"first{at},type,class{at}"]
        rows += [f"medal{at},winner,second{at}", f"second{at},type,zoologist"]
    graph = Graph(open_kb(write("prizes.csv", "\n".join(rows))))
    offered = Linker(graph).ground(Question(question)).types[:-1]
    assert len(offered) == GRAPH_TYPES
    assert unsaid in {graph.kb.label(type_.value) for type_ in offered}
