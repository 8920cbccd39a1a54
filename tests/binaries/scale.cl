__attribute__((reqd_work_group_size(64, 2, 1)))
kernel void scale(global float* on, char tag, double factor, local int* spare) {
  local float tile[1024];
  int i = __builtin_amdgcn_workitem_id_x();
  tile[i] = on[i] + tag + spare[i];
  __builtin_amdgcn_s_barrier();
  on[i] = tile[i ^ 1] * factor;
}
kernel void clear(global int* out) { *out = 0; }
