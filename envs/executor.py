"""Runs programs, and translates them to SPARQL."""

from metakbqa.envs.actions import Action, Program
from metakbqa.envs.graph import Graph
from metakbqa.envs.sparql import MAX_NESTING, Query
from metakbqa.envs.state import ExecutionError, Phase, State
from metakbqa.kb.store import Store

Value = list[str] | list[bool] | int | float | None


def apply(graph: Graph, state: State, action: Action) -> State:
    definition = action.definition
    if state.phase not in definition.needs:
        if state.phase is Phase.NUMBER:
            raise ExecutionError(f"{definition.name} comes after the end of the program")
        needed = definition.needs[definition.needs[0] is Phase.START].value
        raise ExecutionError(f"{definition.name} works on {needed}, and here there is {state.phase.value}")
    return definition.run(graph, state, *action.args)


def trace(graph: Graph, program: Program) -> list[State]:
    """The state after each action."""
    states = [State()]
    for action in program:
        states.append(apply(graph, states[-1], action))
    return states[1:]


def execute(graph: Graph, program: Program) -> State:
    return trace(graph, program)[-1]


def value(kb: Store, state: State) -> Value:
    """A final state as users get it: ids, booleans or a number."""
    if state.phase is Phase.SET:
        return [kb.id(node) for node in state.members.tolist()]
    if state.phase is Phase.TABLE:
        raise ExecutionError("the program ends on a table: add ArgMin, ArgMax or Compare")
    return list(state.booleans) if state.phase is Phase.BOOLEANS else state.number


def to_sparql(kb: Store, program: Program) -> str:
    """A query with the program's result. Booleans are the columns of its one row."""
    if len(program) > MAX_NESTING:
        raise ExecutionError(f"a program of more than {MAX_NESTING} actions nests too deeply for SPARQL")
    query = Query(kb)
    for definition, args in program:
        definition.translate(query, *args)
    return query.text()
