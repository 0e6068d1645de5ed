/* Names for what one file of the kernel exports to another, which must differ from build to build.
 */
#ifndef FFTMOD_CPU_KERNEL_VARIANT_H
#define FFTMOD_CPU_KERNEL_VARIANT_H

#define PASTED(variant, name) variant##_##name
#define IN_VARIANT(variant, name) PASTED(variant, name)
#define OF_KERNEL(name) IN_VARIANT(KERNEL_NAME, name)

#endif
