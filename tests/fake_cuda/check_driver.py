"""The double's driver defers work, keeps its books and catches what a kernel does wrong."""

import ctypes
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_int, c_int64, c_void_p

import numpy as np
import pytest

from . import control
from .checking import clean_device, order_after, refused  # noqa: F401
from .client import compile_source, launch
from .control import allocate, call, create, create_stream, download, status, upload

KERNELS = """
struct job { double2 *to; const double2 *from; long long count; };
#define KERNEL(name, factor) extern "C" __global__ void name(job j) { \\
    for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < j.count; \\
         i += gridDim.x * blockDim.x) { \\
        j.to[i] = make_double2(factor * j.from[i].x, factor * j.from[i].y); } }
KERNEL(twice, 2)
KERNEL(thrice, 3)
struct table { long long *to; long long index[3]; };
__constant__ long long squares[] = {0, 1, 4, 9};
extern "C" __global__ void look_up(table t) { t.to[threadIdx.x] = squares[t.index[threadIdx.x]]; }
"""
VALUES = np.arange(20) * (1 + 2j)
MIB = 1 << 20


def clear(address, stream, size=8):
    call("cuMemsetD8Async", address, 0, size, stream)


def test_new_memory_is_nan():
    assert np.isnan(download(allocate(64), 16, np.float32)).all()
    assert ctypes.string_at(create("cuMemHostAlloc", 8, 0), 8) == b"\xff" * 8


def test_a_new_thread_has_no_context():
    with ThreadPoolExecutor(1) as pool, refused(201, "no current context"):
        pool.submit(allocate, 8).result()


def test_contexts_nest():
    with control.on_device(1):
        assert create("cuCtxGetDevice") == 1
    assert control.current_context() == control.primary_context(0)


def test_objects_of_another_device_are_refused():
    address, stream, event = allocate(8), create_stream(), create("cuEventCreate", 2)
    with control.on_device(1):
        with refused(400, "wrong current context"):
            clear(allocate(8), stream)
        with refused(1, "another device"):
            clear(address, 0)
        with refused(400, "different contexts"):
            call("cuEventRecord", event, 0)
        with refused(201, "wrong current context"):
            control.free(address)
        call("cuStreamWaitEvent", 0, event, 0)


def test_obsolete_symbols_are_absent():
    for name in ("cuMemAlloc", "cuMemcpyHtoD", "cuCtxPushCurrent", "cuCtxCreate_v4"):
        assert not hasattr(ctypes.CDLL("libcuda.so.1"), name)


def test_bad_sizes_and_stale_handles_are_refused():
    address, stream = allocate(8), create_stream()
    with refused(1, "0 bytes"):
        allocate(0)
    with refused(1, "out of bounds"):
        download(address, 9, np.uint8)
    control.free(address)
    with refused(1, "no live device allocation"):
        control.free(address)
    call("cuStreamDestroy_v2", stream)
    with refused(400, "no live stream"):
        control.synchronise(stream)


def test_copies_touch_the_host_buffer_only_when_something_waits():
    stream, address, source, result = create_stream(), allocate(8), np.ones(1), np.zeros(1)
    call("cuMemcpyHtoDAsync_v2", address, source.ctypes.data, 8, stream)
    call("cuMemcpyDtoHAsync_v2", result.ctypes.data, address, 8, stream)
    control.synchronise(create_stream())
    assert (result[0], control.pending()) == (0, 2)
    source[0] = 5
    control.synchronise(stream)
    assert (result[0], control.pending()) == (5, 0)


def test_a_rectangle_copies_rows_between_pitches():
    source, address = np.arange(12.0).reshape(3, 4), allocate(48)
    from_host = [8, 0, 1, source.ctypes.data, 0, 0, 32]
    to_device = [0, 0, 2, 0, address, 0, 16]
    call("cuMemcpy2DAsync_v2", (c_int64 * 16)(*from_host, *to_device, 16, 3), 0)
    assert (download(address, (3, 2), float) == source[:, 1:3]).all()


def test_a_missing_event_is_a_race_whichever_stream_runs_first():
    for order in (1, -1):
        address, streams = allocate(8), [create_stream(), create_stream()]
        for stream in streams:
            clear(address, stream)
        control.synchronise(streams[::order][0])
        with refused(719, "race"):
            control.synchronise(streams[::order][1])


def test_streams_may_share_an_allocation_where_they_do_not_meet():
    address = allocate(16)
    clear(address, create_stream())
    clear(address + 8, create_stream())
    control.finish()
    assert (download(address, 2, float) == 0).all()


def test_an_event_orders_only_the_work_before_it():
    address, first, second = allocate(16), create_stream(), create_stream()
    clear(address, first)
    order_after(second, first)
    clear(address + 8, first)
    assert download(address, 1, float, second) == 0
    assert control.pending() == 1


def test_an_event_is_ready_only_when_asked_again():
    stream, event = create_stream(), create("cuEventCreate", 2)
    clear(allocate(8), stream)
    call("cuEventRecord", event, stream)
    assert [status("cuEventQuery", event) for _ in range(3)] == [600, 0, 0]


@pytest.mark.parametrize("legacy_first", [True, False])
def test_the_legacy_stream_orders_itself_with_blocking_streams(legacy_first):
    for other in (create_stream(blocking=True), control.PER_THREAD_STREAM):
        first, second = (0, other) if legacy_first else (other, 0)
        address = allocate(8)
        clear(address, first)
        assert download(address, 1, float, second) == 0


def test_each_thread_has_its_own_per_thread_stream():
    def identify():
        result = c_int64()
        with control.on_device(0):
            call("cuStreamGetId", control.PER_THREAD_STREAM, byref(result))
        return result.value

    with ThreadPoolExecutor(1) as pool:
        assert identify() == identify() != pool.submit(identify).result()


def test_a_non_blocking_stream_overtakes_a_blocking_upload():
    address, source = allocate(8), np.ones(1)
    call("cuMemcpyHtoD_v2", address, source.ctypes.data, 8)
    assert np.isnan(download(address, 1, float, create_stream()))
    with refused(719, "race"):
        control.finish()


def test_an_early_free_shows():
    address = allocate(8)
    clear(address, 0)
    control.free(address)
    with refused(700, "freed before"):
        control.finish()
    address, pinned = allocate(8), create("cuMemHostAlloc", 8, 0)
    call("cuMemcpyHtoDAsync_v2", address, pinned, 8, 0)
    call("cuMemFreeHost", pinned)
    with refused(700, "freed before"):
        control.finish()


def test_stream_ordered_memory_is_valid_only_in_stream_order():
    first, second = create_stream(), create_stream()
    clear(create("cuMemAllocAsync", 8, first), second)
    with refused(700, "before its stream has allocated"):
        control.synchronise(second)
    address = create("cuMemAllocAsync", 8, first)
    order_after(second, first)
    clear(address, second)
    call("cuMemFreeAsync", address, first)
    with refused(719, "race"):
        control.finish()


@pytest.mark.parametrize(("threshold", "kept"), [(0, 0), (8 * MIB, MIB)])
def test_a_pool_keeps_freed_memory_up_to_its_threshold(threshold, kept):
    before, stream = control.counters(), create_stream()
    pool = create("cuMemPoolCreate", (c_int * 22)(1, 0, 1, 0))
    call("cuMemPoolSetAttribute", pool, 4, byref(c_int64(threshold)))
    for _ in range(3):
        call("cuMemFreeAsync", create("cuMemAllocFromPoolAsync", MIB, pool, stream), stream)
    call("cuMemPoolTrimTo", pool, 0)
    assert (control.counters() - before).live_bytes == MIB
    control.synchronise(stream)
    assert (control.counters() - before).live_bytes == kept
    call("cuMemPoolTrimTo", pool, 0)
    after = control.counters() - before
    assert (after.live_bytes, after.live_allocations, after.allocations) == (0, 0, 3)


def test_pointer_attributes_tell_devices_from_pinned_and_unknown_memory():
    def type_and_device(address):
        values = (c_int(9), c_int(9))
        pointers = (c_void_p * 2)(*map(ctypes.addressof, values))
        call("cuPointerGetAttributes", 2, (c_int * 2)(2, 9), pointers, address)
        return [value.value for value in values]

    with control.on_device(1):
        address = allocate(64)
    host = np.zeros(8)
    assert type_and_device(address + 63) == [2, 1]
    assert type_and_device(address + 64) == type_and_device(host.ctypes.data) == [0, 0]
    call("cuMemHostRegister_v2", host.ctypes.data, 64, 0)
    assert status("cuMemHostRegister_v2", host.ctypes.data + 8, 8, 0) == 712
    assert type_and_device(host.ctypes.data) == [1, 0]
    call("cuMemHostUnregister", host.ctypes.data)


def test_capture_is_visible_and_forbids_unsafe_calls():
    stream, address, state = create_stream(blocking=True), allocate(8), c_int()
    with control.capturing(stream):
        assert (status("cuStreamIsCapturing", stream, byref(state)), state.value) == (0, 1)
        assert status("cuStreamIsCapturing", 0, byref(state)) == 906
        assert status("cuMemAlloc_v2", byref(c_int64()), 8) == 900
        assert status("cuStreamSynchronize", stream) == 900
        assert status("cuMemFreeAsync", address, stream) == 1
        call("cuMemFreeAsync", create("cuMemAllocAsync", 8, stream), stream)
    assert len(control.take_violations()) == 3
    assert (status("cuStreamIsCapturing", stream, byref(state)), state.value) == (0, 0)


def test_only_the_nth_call_fails():
    with control.failing("cuMemAlloc", nth=2) as fault:
        assert [status("cuMemAlloc_v2", byref(c_int64()), 8) for _ in range(3)] == [0, 2, 0]
    assert fault.delivered == 1


def test_a_free_that_is_made_to_fail_still_frees():
    before, address = control.counters(), allocate(8)
    with control.failing("*"):
        assert status("cuMemFree_v2", address) == 999
    assert (control.counters() - before).live_allocations == 0


def test_a_sticky_error_ends_all_work():
    with control.failing("cuStreamSynchronize", 700):
        assert status("cuStreamSynchronize", 0) == 700
    with control.on_device(1):
        assert status("cuMemAlloc_v2", byref(c_int64()), 8) == 700
        assert status("cufftCreate", byref(c_int64())) == 5
    control.clear_sticky_error()


@pytest.fixture(scope="module")
def cubin():
    return compile_source(KERNELS)


@pytest.fixture
def twice(cubin):
    return create("cuModuleGetFunction", create("cuModuleLoadData", cubin), b"twice")


@pytest.mark.parametrize("target", ["sm_90", "compute_80"])
def test_every_entry_point_of_the_compiled_source_runs(target):
    module = create("cuModuleLoadData", compile_source(KERNELS, target))
    for name, factor in ((b"twice", 2), (b"thrice", 3)):
        address = upload(VALUES)
        launch(create("cuModuleGetFunction", module, name), [address, address, 20])
        assert (download(address, 20, complex) == factor * VALUES).all()
    with refused(500, "no entry point"):
        create("cuModuleGetFunction", module, b"job")


def test_a_kernel_may_index_its_parameter_and_its_constants(cubin):
    address = allocate(24)
    function = create("cuModuleGetFunction", create("cuModuleLoadData", cubin), b"look_up")
    launch(function, [address, 3, 0, 2], grid=(1, 1, 1))
    assert download(address, 3, np.int64).tolist() == [9, 0, 4]


def test_an_image_for_another_gpu_or_from_nowhere_is_refused():
    with refused(209, "sm_80 on sm_90"):
        create("cuModuleLoadData", compile_source(KERNELS, "sm_80"))
    with refused(200, "NVRTC did not make"):
        create("cuModuleLoadData", b"text")


def test_a_kernel_outside_live_device_memory_faults(twice):
    address, freed = upload(VALUES), allocate(320)
    control.free(freed)
    with control.on_device(1):
        foreign = allocate(320)
    for stray in (address + 16, address - 16, freed, foreign, VALUES.ctypes.data, 0):
        for fields in ([stray, address, 20], [address, stray, 20]):
            launch(twice, fields)
            with refused(700, "out of bounds"):
                control.synchronise()


def test_a_misaligned_vector_faults(twice):
    address = upload(VALUES)
    launch(twice, [address + 8, address, 1])
    with refused(716, "misaligned"):
        control.synchronise()


def test_kernels_race_like_other_work(twice):
    source, target = upload(VALUES), allocate(320)
    launch(twice, [target, source, 20], stream=create_stream())
    clear(source + 64, create_stream())
    with refused(719, "race"):
        control.finish()


@pytest.mark.parametrize(
    "shape",
    [{"grid": (0, 1, 1)}, {"grid": (2**31, 1, 1)}, {"grid": (1, 65536, 1)}, {"block": (33, 32, 1)}],
)
def test_a_launch_beyond_the_limits_is_refused(twice, shape):
    with refused(1, next(iter(shape))):
        launch(twice, [0, 0, 0], **shape)


def test_counters_add_up_the_work(twice):
    control.reset_counters()
    source, target = upload(VALUES), allocate(320)
    launch(twice, [target, source, 20])
    download(target, 10, complex)
    seen = control.counters()
    assert (seen.bytes_uploaded, seen.bytes_in_kernels, seen.bytes_downloaded) == (320, 640, 160)
    assert (seen.launches, seen.allocations, seen.synchronisations) == (1, 2, 3)
    assert (control.calls("cuMemAlloc"), control.calls("cuMemcpy*")) == (2, 2)
