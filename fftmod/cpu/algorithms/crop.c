/* The whole transform to a temporary, and a copy of its beginning. */
#include "cpu/algorithms/crop.h"

#include "cpu/steps/line_work.h"

bool is_cropped(const line_task *task)
{
    return task->kind != KIND_R2C &&
           task->out.format.limit / task->out.position_stride < task->length;
}

static temporary room_for(const cpu_kernel *kernel, const line_task *task)
{
    fftmod_precision precision = kernel->precision;
    return temporary_of(task->out.format.has_imaginary ? complex_type(precision)
                                                       : real_type(precision),
                        task, task->length);
}

static line_task whole_task(const line_task *task, const temporary *room)
{
    line_task whole = *task;
    whole.in_place = false;
    whole.out = room->line;
    whole.batch = batch_between(&task->batch, OFFSET_IN, &room->batch, OFFSET_OUT);
    return whole;
}

static const step *build_crop(planner *self, const line_task *task, const recipe *chosen)
{
    (void)chosen;
    temporary room = room_for(self->kernel, task);
    line_task whole = whole_task(task, &room);
    nest_loop run = {task->out.format.limit, {room.line.stride, task->out.stride}};
    loop_nest batch = batch_between(&room.batch, OFFSET_OUT, &task->batch, OFFSET_OUT);
    stage stages[] = {
        {plan_line_task(self, &whole), BUFFER_IN, BUFFER_TEMP, 0, 0},
        {plan_copy_along(self, &room.line.format, &task->out.format, run, &batch), BUFFER_TEMP,
         BUFFER_OUT, 0, 0},
    };
    return plan_sequence(self, room.bytes, 2, stages);
}

recipe crop_recipe(const cpu_kernel *kernel, const line_task *task)
{
    temporary room = room_for(kernel, task);
    line_task whole = whole_task(task, &room);
    ptrdiff_t stride = room.line.stride * (task->out.format.has_imaginary ? 1 : 2);
    return (recipe){.cost =
                        choose_recipe(kernel, &whole).cost + line_work_cost(kernel, task, stride),
                    .build = build_crop};
}
