// What the four kinds of descriptor have in common.
#pragma once

#include "attributes.h"

namespace nv {

// A table lists the attributes of creation first, in the order of Create's parameters.
template <class Opaque, class Name, auto& table, class Hip, class HipName,
          hipblasStatus_t (*set_hip)(Hip, HipName, const void*, size_t),
          hipblasStatus_t (*destroy_hip)(Hip)>
class Descriptor {
 public:
  template <class... Values>
  static Status init(Opaque* memory, size_t size, Values... values) {
    static_assert(offset_of(table + sizeof table / sizeof *table) <= sizeof *memory);
    const long given[] = {long(values)..., 0};
    if (!memory) return invalid();
    if (size < sizeof *memory) return CUBLAS_STATUS_ALLOC_FAILED;
    for (const Attribute& row : table) {
      if (Status error =
              store(memory, row, row.use == kAtCreation ? given[&row - table] : row.first)) {
        return error;
      }
    }
    return Status();
  }

  template <class... Values>
  static Status create(Opaque** made, Values... values) {
    if (!made) return invalid();
    if (!(*made = (Opaque*)calloc(1, sizeof **made))) return CUBLAS_STATUS_ALLOC_FAILED;
    const Status error = init(*made, sizeof **made, values...);
    if (error) free(*made), *made = nullptr;
    return error;
  }

  static Status set(Opaque* memory, Name name, const void* place, size_t size) {
    const Attribute* const row = find(name);
    long value = 0;
    if (!memory || !row || !place || size != row->size) return invalid();
    memcpy(&value, place, size);
    return store(memory, *row, value);
  }

  static Status get(const Opaque* memory, Name name, void* place, size_t size, size_t* written) {
    const Attribute* const row = find(name);
    if (!memory || !row || (size ? !place || size != row->size : !written)) return invalid();
    if (written) *written = row->size;
    if (size) memcpy(place, (const char*)memory + offset_of(row), size);
    return Status();
  }

  // For our own use, without checks.
  static long value(const Opaque* memory, Name name) {
    long found = 0;
    memcpy(&found, (const char*)memory + offset_of(find(name)), find(name)->size);
    return found;
  }
  static void put(Opaque* memory, Name name, long value) {
    memcpy((char*)memory + offset_of(find(name)), &value, find(name)->size);
  }

  // An instance owns hipBLASLt's descriptor, which is null for a null one.
  Descriptor() = default;
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() {
    if (hip) destroy_hip(hip);
  }

  // `create_hip` takes the place for the descriptor, and AMD's numbers for the attributes.
  template <class Create>
  Status make(const Opaque* memory, Create create_hip) {
    constexpr size_t count = sizeof table / sizeof *table;
    long values[count] = {};
    HipName names[count];
    bool is_due[count];
    if (!memory) return Status();
    const char* next = (const char*)memory;
    for (size_t i = 0; i < count; next += table[i++].size) {
      memcpy(values + i, next, table[i].size);
      is_due[i] = is_passed(table[i], values[i]);
      if (Status error = to_hip(table[i], names[i], values[i])) return error;
    }
    Status error = result(create_hip(&hip, values));
    for (size_t i = 0; i < count && !error; i++) {
      if (is_due[i]) error = result(set_hip(hip, names[i], values + i, table[i].size));
    }
    return error;
  }

  Hip hip = nullptr;

 private:
  static constexpr size_t offset_of(const Attribute* row) {
    size_t offset = 0;
    while (row != table) offset += (--row)->size;
    return offset;
  }

  static const Attribute* find(Name name) {
    for (const Attribute& row : table) {
      if (row.name == int(name)) return &row;
    }
    return nullptr;
  }

  static bool is_passed(const Attribute& row, long value) {
    return row.use == kPassed && value != row.first;
  }

  static Status to_hip(const Attribute& row, HipName& name, long& value) {
    if (is_passed(row, value)) {
      if (Status error = convert(Name(row.name), name)) return error;
    } else if (row.use != kAtCreation) {
      return Status();
    }
    return row.recode ? row.recode(value) : Status();
  }

  // What hipBLASLt has no name for is refused here, where the program asks for it.
  static Status store(Opaque* memory, const Attribute& row, long value) {
    HipName name;
    long recoded = value;
    if (Status error = to_hip(row, name, recoded)) return error;
    memcpy((char*)memory + offset_of(&row), &value, row.size);
    return Status();
  }
};

#define KIND(Kind, name, Attributes)                                                     \
  using Kind = Descriptor<cublasLt##name##Opaque_t, cublasLt##name##Attributes, k##Kind, \
                          hipblasLt##name##_t, hipblasLt##name##Attributes,              \
                          hipblasLt##name##SetAttribute, hipblasLt##name##Destroy>;
#define EACH_KIND(WITH)                              \
  WITH(Layout, MatrixLayout, Attribute_t)            \
  WITH(Matmul, MatmulDesc, Attributes_t)             \
  WITH(Transform, MatrixTransformDesc, Attributes_t) \
  WITH(Preference, MatmulPreference, Attributes_t)
EACH_KIND(KIND)
#undef KIND

}  // namespace nv
