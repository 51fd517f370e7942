import pytest
import torch
from torch.profiler import profile

from metakbqa.model import encoder
from metakbqa.training.optimisers import Muon


@pytest.mark.parametrize("halves", [False, True])
@pytest.mark.parametrize("shape", [(32, 64), (64, 32)])
def test_muon_steps_as_torch_s_does_and_in_half_precision_only_where_that_is_fast(shape, halves, monkeypatch):
    monkeypatch.setattr(encoder, "has_fast_halves", lambda device: halves)
    start, *gradients = torch.randn(4, *shape, generator=torch.Generator().manual_seed(0))
    ours, theirs = start.clone().requires_grad_(), start.clone().requires_grad_()
    muon, plain = Muon([ours]), torch.optim.Muon([theirs], 0.1, ns_steps=4, adjust_lr_fn="match_rms_adamw")
    muon.param_groups[0]["lr"] = 0.1
    for gradient in gradients:
        ours.grad, theirs.grad = gradient.clone(), gradient.clone()
        plain.step()
        with profile(record_shapes=True) as calls:
            muon.step()
    assert (ours - theirs).norm() < 0.05 * (theirs - start).norm()
    assert any("BFloat16" in str(call.input_dtypes) for call in calls.events()) == halves
