#include <hip/hip_runtime.h>
int edited = ourFree(p);

int between;

int last = ourFree(p);
