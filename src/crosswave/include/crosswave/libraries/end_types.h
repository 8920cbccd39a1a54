/* Undoes begin_types.h. */
#pragma pop_macro("hipComplex")
#pragma pop_macro("hipFloatComplex")
#pragma pop_macro("hipDoubleComplex")
#pragma pop_macro("half")
