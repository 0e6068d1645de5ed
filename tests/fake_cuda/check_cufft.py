"""The double's cuFFT computes the right numbers, and refuses and poisons what it should."""

from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_int64

import numpy as np
import pytest

from . import control
from .checking import clean_device, order_after, refused  # noqa: F401
from .client import C2C, C2R, D2Z, FORWARD, INVERSE, R2C, Z2D, Z2Z, Plan
from .control import allocate, download, upload

INVALID_PLAN, ALLOC_FAILED, INVALID_TYPE, INVALID_VALUE, INTERNAL, EXEC_FAILED = range(1, 7)
INVALID_SIZE, INVALID_DEVICE, NO_WORKSPACE = 8, 11, 13
N = 512  # long enough to need a work area
LENGTHS = [*range(1, 70), 127, 131, 210, 961, 1009, 2 * 1013, 4096, 65537]
SHAPES = [(n,) for n in LENGTHS] + [(4, 6), (37, 5), (1, 8), (5, 1), (3, 4, 5), (6, 41, 2)]


def noise(shape, dtype=np.complex128):
    values = np.random.default_rng(1).standard_normal((2, *np.atleast_1d(shape)))
    return (values[0] + 1j * values[1] if np.dtype(dtype).kind == "c" else values[0]).astype(dtype)


def assert_close(result, exact):
    error = np.linalg.norm(result - exact) / np.linalg.norm(exact)
    assert error < 3 * np.finfo(result.dtype).eps


def transform(values, kind, n, result_shape, dtype, direction=FORWARD):
    plan = Plan().make(n, kind, batch=len(values)).prepare()
    target = allocate(int(np.prod(result_shape)) * np.dtype(dtype).itemsize)
    plan.execute(upload(values), target, direction)
    result = download(target, result_shape, dtype)
    plan.destroy()
    return result


@pytest.mark.parametrize("n", SHAPES, ids=str)
@pytest.mark.parametrize(
    ("kinds", "real", "pair"), [((C2C, R2C, C2R), "f4", "c8"), ((Z2Z, D2Z, Z2D), "f8", "c16")]
)
def test_every_type_agrees_with_numpy_in_long_double(n, kinds, real, pair):
    axes = tuple(range(1, len(n) + 1))
    z = noise((3, *n), pair)
    exact = z.astype(np.clongdouble)
    assert_close(transform(z, kinds[0], n, z.shape, pair), np.fft.fftn(exact, axes=axes))
    backward = np.fft.ifftn(exact, axes=axes, norm="forward")
    assert_close(transform(z, kinds[0], n, z.shape, pair, INVERSE), backward)

    half = np.fft.rfftn(exact.real, axes=axes)
    assert_close(transform(z.real, kinds[1], n, half.shape, pair), half)
    half = half.astype(pair)
    if np.prod(n[:-1]) == 1:
        half.imag[..., [0, -1] if n[-1] % 2 == 0 else 0] = 0
    signal = np.fft.irfftn(half.astype(np.clongdouble), n, axes, norm="forward")
    assert_close(transform(half, kinds[2], n, z.shape, real), signal)


def test_embeds_strides_and_interleaved_batches_address_the_right_elements_and_spoil_gaps():
    store = noise((5, 7, 2))
    plan = Plan().make((4, 6), Z2Z, 2, source=((5, 7), 2, 1), target=((4, 8), 1, 40)).prepare()
    target = upload(np.zeros((2, 5, 8), complex))
    plan.execute(upload(store), target)
    result = download(target, (2, 5, 8), complex)
    assert_close(result[:, :4, :6], np.fft.fft2(store[:4, :6].transpose(2, 0, 1)))
    assert np.isnan(result[0, 4]).all()
    assert np.isnan(result[:, :3, 6:]).all()
    assert not result[1, 4].any()  # beyond the last element


@pytest.mark.parametrize("layouts", [{}, {"source": ((8,), 1, 8), "target": ((4,), 1, 4)}])
def test_padded_real_rows_transform_in_place(layouts):
    rows = noise((3, 8), float)
    address = upload(rows)
    Plan().make((7,), D2Z, 3, **layouts).prepare().execute(address, address)
    assert_close(download(address, (3, 4), complex), np.fft.rfft(rows[:, :7]))


def test_a_nan_stays_in_its_batch_row():
    z = noise((3, 37))
    z[1, 5] = np.nan
    assert np.isnan(transform(z, Z2Z, (37,), z.shape, complex)).any(axis=1).tolist() == [0, 1, 0]


@pytest.mark.parametrize("n", [(38,), (39,), (2, 39)], ids=str)
def test_real_signals_of_odd_length_share_a_nan_in_pairs(n):
    x = noise((3, *n), float)
    half = np.fft.rfftn(x, axes=range(1, x.ndim))
    half.imag[..., [0, -1]] = half.real[..., [0, -1]] = 0
    x[1, ..., 5] = half[1, ..., 5] = np.nan
    for result in (
        transform(x, D2Z, n, half.shape, complex),
        transform(half, Z2D, n, x.shape, float),
    ):
        assert np.isnan(result).reshape(3, -1).any(axis=1).tolist() == [n[-1] % 2, 1, 0]


@pytest.mark.parametrize(("size", "least_error"), [(1, 0.7), (1e-41, 100)])
def test_single_precision_rounds_and_underflows_inside_the_transform(size, least_error):
    z = (noise((1, 4096)) * size).astype("c8")
    exact = np.fft.fft(z.astype(complex))
    error = np.linalg.norm(transform(z, C2C, (4096,), z.shape, "c8") - exact)
    assert error > least_error * np.finfo("f4").eps * np.linalg.norm(exact)


def test_single_precision_overflows_inside_the_transform():
    z = np.full((1, 16), 1e38, "c8")  # the bins that cancel are differences of infinities
    assert np.isnan(transform(z, C2C, (16,), z.shape, "c8")).any()


def test_the_work_area_and_c2r_input_are_poisoned_but_other_input_is_not():
    signal, spectrum, area = upload(np.ones(N)), allocate(16 * N), upload(np.zeros(N))
    Plan().make((N,), D2Z).prepare(work_area=area).execute(signal, spectrum)
    assert np.isnan(download(area, N, float)).all()
    assert (download(signal, N, float) == 1).all()
    Plan().make((N,), Z2D).prepare().execute(spectrum, signal)
    assert (download(signal, N, float) == N).all()
    assert np.isnan(download(spectrum, N + 2, float)).all()


@pytest.mark.parametrize(
    ("n", "index", "change"),
    [((8,), 0, 1e-300j), ((8,), 4, 1e-300j), ((4, 8), (1, 0), 1e-9), ((3, 4, 8), (2, 1, 4), 1e-9)],
)
def test_c2r_input_must_be_hermitian(n, index, change):
    half = np.fft.rfftn(noise(n, float))
    half[index] += change
    with refused(719, "not Hermitian"):
        transform(half[None], Z2D, n, n, float)


EMBED = ((8,), 1, 8)


@pytest.mark.parametrize(
    ("arguments", "status", "reason"),
    [
        ({"n": ()}, INVALID_VALUE, "rank"),
        ({"n": (2, 2, 2, 2)}, INVALID_VALUE, "rank"),
        ({"n": (4, 0)}, INVALID_SIZE, "length 0"),
        ({"batch": 0}, INVALID_SIZE, "batch 0"),
        ({"kind": 7}, INVALID_TYPE, "type"),
        ({"source": ((8,), 0, 8), "target": EMBED}, INVALID_VALUE, "stride 0"),
        ({"source": EMBED, "target": ((8,), -1, 8)}, INVALID_VALUE, "stride -1"),
        ({"source": EMBED, "target": ((8,), 1, 0)}, INVALID_VALUE, "distance 0"),
        ({"source": EMBED}, INVALID_VALUE, "one embed is NULL"),
        ({"source": ((7,), 1, 8), "target": EMBED}, INVALID_VALUE, "too small"),
        ({"kind": D2Z, "source": EMBED, "target": ((4,), 1, 8)}, INVALID_VALUE, "too small"),
        ({"batch": 2, "source": EMBED, "target": ((8,), 1, 7)}, INVALID_VALUE, "overlap"),
        ({"n": (3**20,), "kind": D2Z}, INVALID_SIZE, "even length"),
        ({"n": (19 << 30,)}, INVALID_SIZE, "prime factors"),
    ],
)
def test_a_bad_plan_is_refused_and_spoils_its_handle(arguments, status, reason):
    plan = Plan()
    with refused(status, reason):
        plan.make(**{"n": (8,)} | arguments)
    with refused(INVALID_PLAN, "second plan"):
        plan.make((8,))
    plan.destroy()


@pytest.mark.parametrize("code", [ALLOC_FAILED, INTERNAL])
def test_an_injected_planning_fault_spoils_its_handle(code):
    plan = Plan()
    with (
        control.failing("cufftMakePlanMany64", code),
        pytest.raises(control.StatusError) as failure,
    ):
        plan.make((8,))
    assert failure.value.status == code
    with refused(INVALID_PLAN, "second plan"):
        plan.make((8,))


def test_a_plan_holds_unreported_memory_until_it_is_destroyed():
    before = control.counters()
    plan = Plan().make((8,))
    assert plan.work_bytes == 0
    assert (control.counters() - before).live_bytes == 512 << 10
    plan.destroy()
    after = control.counters() - before
    assert (after.live_bytes, after.live_plans, after.plans) == (0, 0, 1)
    with refused(INVALID_PLAN, "no live handle"):
        plan.destroy()


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        (8, 256, "misaligned"),
        (0, 264, "misaligned"),
        (464, 0, "out of bounds"),
        (0, 448, "out of bounds"),
        (0, 48, "partly overlap"),
    ],
)
def test_bad_pointers_are_refused(source, target, reason):
    base = allocate(512)
    with refused(INVALID_VALUE, reason):
        Plan().make((8,), D2Z).execute(base + source, base + target)


def test_host_pointers_are_refused():
    values = noise(8)
    with refused(INVALID_VALUE, "out of bounds"):
        Plan().make((8,)).execute(values.ctypes.data, allocate(128))


def test_unpadded_real_data_is_refused_in_place():
    address = allocate(512)
    with refused(INVALID_VALUE, "unpadded"):
        Plan().make((8,), D2Z, 2, EMBED, ((5,), 1, 5)).execute(address, address)


def test_a_missing_short_or_aliased_work_area_is_refused():
    plan, data = Plan().make((N,)), allocate(16 * N)
    with refused(NO_WORKSPACE, "missing"):
        plan.execute(data, data)
    with refused(INVALID_VALUE, "work area"):
        plan.prepare(work_area=allocate(plan.work_bytes - 1)).execute(data, data)
    with refused(INVALID_VALUE, "shared with the data"):
        plan.prepare(work_area=data).execute(data, data)


def test_an_empty_work_area_must_be_set_too():
    plan, data = Plan().make((8,)), upload(np.ones(8, complex))
    with refused(NO_WORKSPACE, "missing"):
        plan.execute(data, data)
    control.call("cufftSetWorkArea", plan.handle, 0)
    plan.execute(data, data)
    assert_close(download(data, 8, complex), np.fft.fft(np.ones(8)))


def test_two_streams_share_a_work_area_only_with_an_event_between():
    plan = Plan().make((N,))
    area, a, b = allocate(plan.work_bytes), upload(noise(N)), upload(noise(N))
    first, second = control.create_stream(), control.create_stream()
    plan.prepare(first, area).execute(a, a)
    order_after(second, first)
    plan.prepare(second, area).execute(b, b)
    control.finish()
    plan.prepare(first, area).execute(a, a)
    plan.prepare(second, area).execute(b, b)
    with refused(719, "race"):
        control.finish()


def test_two_threads_in_one_plan_are_refused():
    plan, data = Plan().make((N,)).prepare(), upload(noise(N))

    def intrude():
        with control.on_device(0):
            plan.prepare().execute(data, data)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(intrude).result()
        with refused(EXEC_FAILED, "two threads"):
            plan.execute(data, data)
        plan.prepare().execute(data, data)
        pool.submit(intrude).result()


def test_a_plan_needs_its_own_context():
    plan, data = Plan().make((8,)), upload(noise(8))
    with control.on_device(1), refused(INVALID_DEVICE, "wrong current context"):
        plan.execute(data, data)
    with ThreadPoolExecutor(1) as pool, refused(INVALID_DEVICE, "no current context"):
        pool.submit(plan.destroy).result()


def test_an_early_destroy_shows():
    plan, data = Plan().make((8,)).prepare(), upload(noise(8))
    plan.execute(data, data)
    assert control.status("cufftDestroy", plan.handle) == INVALID_PLAN
    assert "before its last execution" in control.take_violations()[0]
    with refused(719, "destroyed before it ran"):
        control.finish()


def test_an_execution_must_be_ordered_after_the_plans_tables():
    data, stream = upload(noise(8)), control.create_stream()
    Plan().make((8,)).prepare(stream).execute(data, data)
    with refused(719, "tables"):
        control.synchronise(stream)


def test_capture_forbids_planning_and_replays_executions():
    plan, fresh, stream = Plan().make((8,)), Plan(), control.create_stream()
    source, target = upload(noise(8)), allocate(128)
    plan.prepare(stream)
    with control.capturing(stream) as graph:
        plan.execute(source, target)
        assert control.status("cufftCreate", byref(c_int64())) == INTERNAL
        with pytest.raises(control.StatusError):
            fresh.make((8,))
    assert ["capture" in line for line in control.take_violations()] == [True, True]
    assert np.isnan(download(target, 8, complex, stream)).all()
    graph.launch(stream)
    assert_close(download(target, 8, complex, stream), np.fft.fft(noise(8)))
    plan.destroy()
    graph.launch(stream)
    with refused(719, "destroyed before it ran"):
        control.synchronise(stream)
