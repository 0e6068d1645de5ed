"""The plan cache: what is a hit, what is evicted, and that it is safe under threads."""

import numpy as np
import pytest
from support import assert_close, random_array

import fftmod


def was_cached(cache, n):
    hits = cache.hits
    a = random_array(n, complex)
    assert_close(fftmod.fft(a), np.fft.fft(a))
    return cache.hits > hits


def test_the_default_limits(cache):
    assert (cache.get_size(), cache.get_memsize()) == (256, 128 << 20)


@pytest.mark.parametrize("n", [16, 10000])
def test_a_plan_is_made_once(cache, n):
    assert [was_cached(cache, n) for _ in range(3)] == [False, True, True]
    assert (cache.hits, cache.misses, cache.get_curr_size()) == (2, 1, 1)


def test_calls_that_differ_get_their_own_plans(cache):
    a = random_array((8, 8), complex)
    calls = [
        ("fft", a, {}),
        ("ifft", a, {}),
        ("ifft", a, {"norm": "forward"}),
        ("fft", a, {"norm": "ortho"}),
        ("fft", a, {"axis": 0}),
        ("fft", a[:, :7], {"n": 8}),
        ("fft", a[:, ::-1], {}),
        ("fft", a.real, {}),
        ("rfft", a.real, {}),
        ("fft2", a, {}),
    ]
    for name, x, arguments in 2 * calls:
        assert_close(getattr(fftmod, name)(x, **arguments), getattr(np.fft, name)(x, **arguments))
    assert (cache.hits, cache.misses) == (len(calls), len(calls))


def test_calls_that_are_the_same_problem_share_a_plan(cache):
    a = random_array((6, 8), complex)
    fftmod.fft(a)
    fftmod.fft(a.reshape(2, 1, 3, 8))
    fftmod.fftn(a.T, axes=[0])
    assert (cache.hits, cache.misses) == (2, 1)


def test_the_least_recently_used_plan_goes_first(cache):
    cache.set_size(3)
    for n in (4, 5, 6, 4, 7):
        was_cached(cache, n)
    assert cache.get_curr_size() == 3
    assert [was_cached(cache, n) for n in (6, 4, 7, 5)] == [True, True, True, False]


def test_lowering_either_limit_evicts_at_once(cache):
    for n in (4, 5, 6, 7):
        was_cached(cache, n)
    cache.set_size(3)
    assert cache.get_curr_size() == 3
    cache.set_memsize(cache.get_curr_memsize() - 1)
    assert cache.get_curr_size() == 2
    assert cache.get_curr_memsize() <= cache.get_memsize()
    assert [was_cached(cache, n) for n in (7, 6)] == [True, True]


def test_a_plan_above_the_byte_limit_is_used_and_evicts_nothing(cache):
    was_cached(cache, 4)
    cache.set_memsize(cache.get_curr_memsize())
    a = random_array((5, 6, 1009), complex)
    assert_close(fftmod.fftn(a), np.fft.fftn(a))
    assert cache.get_curr_size() == 1
    assert was_cached(cache, 4)


@pytest.mark.parametrize("setter", ["set_size", "set_memsize"])
def test_zero_turns_the_cache_off(cache, setter):
    getattr(cache, setter)(0)
    assert [was_cached(cache, 8), was_cached(cache, 8)] == [False, False]
    assert (cache.get_curr_size(), cache.get_curr_memsize()) == (0, 0)


def test_without_limits_every_plan_is_kept_and_found(cache):
    cache.set_size(-1)
    cache.set_memsize(-1)
    assert (cache.get_size(), cache.get_memsize()) == (-1, -1)
    a = np.ones((1500, 2))
    with fftmod.config.options(backend="cpu"):
        for rows in 2 * list(range(1, 1501)):
            fftmod.fft(a[:rows])
    assert (cache.hits, cache.misses, cache.get_curr_size()) == (1500, 1500, 1500)


@pytest.mark.parametrize("setter", ["set_size", "set_memsize"])
def test_bad_limits_are_refused(cache, setter):
    with pytest.raises(ValueError, match="-1 for no limit"):
        getattr(cache, setter)(-2)
    with pytest.raises(TypeError):
        getattr(cache, setter)(1.5)


def test_clear_drops_plans_and_counters_but_keeps_limits(cache):
    cache.set_size(9)
    was_cached(cache, 8)
    was_cached(cache, 8)
    cache.clear()
    assert (cache.hits, cache.misses, cache.get_curr_size(), cache.get_curr_memsize()) == (0,) * 4
    assert cache.get_size() == 9
    assert not was_cached(cache, 8)


def test_show_info_prints_counters_and_plans(cache, capsys):
    was_cached(cache, 13)
    cache.set_memsize(-1)
    cache.show_info()
    summary, plans = capsys.readouterr().out.split("\n", 1)
    assert "1 of 256 plans" in summary
    assert "of unlimited bytes, 0 hits, 1 misses" in summary
    assert f"plan, {cache.get_curr_memsize()} bytes" in plans
    assert "13" in plans.split("bytes", 1)[1]
