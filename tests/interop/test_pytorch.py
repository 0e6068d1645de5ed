"""The manual's autograd function, on CPU tensors of the real PyTorch."""

import pytest
from support import REAL_INPUT, TRANSFORMS, assert_close, examples_in, random_array

import fftmod


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(scope="module")
def transform(torch):
    names = {"fftmod": fftmod}
    exec(examples_in("docs/adjoints.md", "py"), names)
    return names["Transform"].apply


@pytest.mark.parametrize("name", TRANSFORMS)
def test_each_transform_passes_gradcheck(torch, transform, name):
    resized = {"s": (4, 3), "axes": (0, 1)} if name[-1] in "2n" else {"n": 6}
    for dtype in (float,) if name in REAL_INPUT else (float, complex):
        a = torch.from_numpy(random_array((3, 5), dtype)).requires_grad_()
        for arguments in ({}, {"norm": "ortho", **resized}):
            plan = fftmod.plan(name, a.detach(), **arguments)
            assert torch.autograd.gradcheck(transform, (a, plan))


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
@pytest.mark.parametrize(
    "view", [lambda z: z.conj(), lambda z: z.conj().imag, lambda z: z.T], ids=["conj", "neg", "T"]
)
def test_gradients_through_lazy_views_are_those_of_torch_fft(torch, transform, view, dtype):
    a, weights = (torch.from_numpy(random_array((6, 6), dtype, seed)) for seed in (0, 1))
    plan = fftmod.plan("fft", view(a).numpy(force=True))
    a.requires_grad_()

    def gradient(spectrum):
        return torch.autograd.grad((view(spectrum) * weights).real.sum(), a)[0].numpy(force=True)

    assert_close(gradient(transform(view(a), plan)), gradient(torch.fft.fft(view(a))))
