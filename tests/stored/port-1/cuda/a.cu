int first = cudaFree(p);

int between;

int upstream = cudaFree(p);
