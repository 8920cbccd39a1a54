// User objects: the program's own resources, kept until the last graph that needs them is gone.
#include <atomic>
#include <climits>

#include "graph.h"
#include "support.h"

namespace crosswave {

struct UserObject {
  HostCall destructor;
  std::atomic<size_t> count;
};

void retain(UserObject& object, size_t count) { object.count += count; }

void release(UserObject& object, size_t count) {
  if (object.count -= count) return;
  object.destructor.fn(object.destructor.userData);
  handles<UserObject>().remove(&object);
}

static bool is_reference_count(unsigned count) { return count > 0 && count <= INT_MAX; }

}  // namespace crosswave

using namespace crosswave;

hipError_t hipUserObjectCreate(hipUserObject_t* object, void* data, hipHostFn_t destroy,
                               unsigned count, unsigned flags) {
  if (!object || !destroy || !is_reference_count(count) || flags != hipUserObjectNoDestructorSync) {
    return fail(hipErrorInvalidValue);
  }
  auto* made =
      handles<UserObject>().add(std::make_shared<UserObject>(HostCall{destroy, data}, count));
  return answer(object, reinterpret_cast<hipUserObject_t>(made));
}

hipError_t hipUserObjectRetain(hipUserObject_t handle, unsigned count) {
  const auto object = handles<UserObject>().find(handle);
  if (!object || !is_reference_count(count)) return fail(hipErrorInvalidValue);
  retain(*object, count);
  return hipSuccess;
}

hipError_t hipUserObjectRelease(hipUserObject_t handle, unsigned count) {
  const auto object = handles<UserObject>().find(handle);
  if (!object || !count || count > object->count) return fail(hipErrorInvalidValue);
  release(*object, count);
  return hipSuccess;
}

hipError_t hipGraphRetainUserObject(hipGraph_t graph_handle, hipUserObject_t handle, unsigned count,
                                    unsigned flags) {
  const auto lock = lock_graphs();
  const auto graph = handles<Graph>().find(graph_handle);
  const auto object = handles<UserObject>().find(handle);
  if (!graph || !object || !is_reference_count(count) || flags > hipGraphUserObjectMove ||
      (flags && count > object->count)) {
    return fail(hipErrorInvalidValue);
  }
  if (!flags) retain(*object, count);
  graph->references[object] += count;
  return hipSuccess;
}

hipError_t hipGraphReleaseUserObject(hipGraph_t graph_handle, hipUserObject_t handle,
                                     unsigned count) {
  const auto lock = lock_graphs();
  const auto graph = handles<Graph>().find(graph_handle);
  const auto object = handles<UserObject>().find(handle);
  if (!graph || !count || !graph->references.contains(object) ||
      count > graph->references[object]) {
    return fail(hipErrorInvalidValue);
  }
  if (!(graph->references[object] -= count)) graph->references.erase(object);
  release(*object, count);
  return hipSuccess;
}
