/* The twiddles between the stages of a split four-step, applied in place. A table of them would be
 * as large as the data. Instead whole quarter turns are taken out in integers, so that only an
 * angle of at most an eighth of a turn is rounded, however long the line. The kernel is compiled in
 * the widest precision that the device has, and serves data of both. */
// clang-format off
DEVICE_SOURCE(

KERNEL void twiddle_values(GLOBAL char *values, const twiddle_job job)
{
    uint64_t size = job.element == ELEMENT_COMPLEX_FLOAT ? 8 : 16;
    for (uint64_t i = first_of_thread(); i < job.count; i += threads_in_grid()) {
        uint64_t rest = i;
        uint64_t p = take_index(&rest, job.count, job.p_count, false);
        uint64_t q = take_index(&rest, job.count, job.q_count, false) + job.q_first;
        uint64_t quarters = (4 * p * q + job.order / 2) / job.order;
        int64_t excess = (int64_t)(4 * p * q - quarters * job.order);
        real half_turns = (real)excess / (real)(int64_t)(2 * job.order), sine, cosine;
        SINCOSPI(half_turns, &sine, &cosine);
        real sign = (quarters & 2) != 0 ? -1 : 1;
        real re = sign * ((quarters & 1) != 0 ? -sine : cosine);
        real im = (job.backward ? sign : -sign) * ((quarters & 1) != 0 ? cosine : sine);

        GLOBAL char *at = values + (job.offset + i * size);
        complex_value z = load_complex(job.element, at, true);
        complex_value product = {z.re * re - z.im * im, z.re * im + z.im * re};
        store_complex(job.element, at, true, product);
    }
}

)
// clang-format on
