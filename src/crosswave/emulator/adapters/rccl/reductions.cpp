#include "reductions.h"

#include <cmath>
#include <cstring>
#include <tuple>

#include "../narrow_floats.h"

namespace adapter {
namespace {

// In the order of ncclDataType_t.
using Elements = std::tuple<int8_t, uint8_t, int32_t, uint32_t, int64_t, uint64_t, _Float16, float,
                            double, Bfloat16, E4M3, E5M2>;
constexpr const char* kTypeNames[] = {"int8",    "uint8",    "int32",   "uint32",
                                      "int64",   "uint64",   "float16", "float32",
                                      "float64", "bfloat16", "e4m3",    "e5m2"};

template <size_t index = 0>
void with_element(ncclDataType_t type, auto work) {
  if constexpr (index < std::tuple_size_v<Elements>) {
    if (type != index) return with_element<index + 1>(type, work);
    work(static_cast<std::tuple_element_t<index, Elements>*>(nullptr));
  }
}

// A program's buffers need no alignment.
template <class T>
T load(const void* elements, size_t index) {
  T value(0);
  std::memcpy(&value, static_cast<const char*>(elements) + index * sizeof value, sizeof value);
  return value;
}

// Integers wrap. Narrow floats are rounded once, at the end.
template <class T>
void reduce_as(int reduction, const char* parts, const std::vector<uint64_t>& factors, size_t count,
               char* result) {
  constexpr bool is_integer = std::is_integral_v<T>;
  using Value = std::conditional_t<is_integer || sizeof(T) == 8, T, float>;
  using Term = std::conditional_t<is_integer, uint64_t, Value>;
  const int ranks = factors.size();
  for (size_t i = 0; i < count; i++) {
    Value total = 0;
    for (int rank = 0; rank < ranks; rank++) {
      Value value = load<T>(parts, rank * count + i);
      if (reduction == kSumOfMultiples) value = Term(value) * Term(load<T>(&factors[rank], 0));
      if (reduction == ncclAvg && !is_integer) value /= ranks;
      if (rank == 0) {
        total = value;
      } else if (reduction == ncclProd) {
        total = Term(total) * Term(value);
      } else if (reduction == ncclMax || reduction == ncclMin) {
        if (total != total || (reduction == ncclMax ? value > total : value < total)) total = value;
      } else {
        total = Term(total) + Term(value);
      }
    }
    const T rounded(reduction == ncclAvg && is_integer ? Value(total / Value(ranks)) : total);
    std::memcpy(result + i * sizeof(T), &rounded, sizeof(T));
  }
}

}  // namespace

size_t element_bytes(ncclDataType_t type) {
  size_t size = 0;
  with_element(type, [&](auto* element) { size = sizeof *element; });
  return size;
}

const char* type_name(ncclDataType_t type) { return kTypeNames[type]; }

const char* reduction_name(int reduction) {
  constexpr const char* kNames[] = {"sum", "product", "maximum", "minimum", "mean", "weighted sum"};
  return kNames[reduction];
}

void reduce(ncclDataType_t type, int reduction, const char* parts,
            const std::vector<uint64_t>& factors, size_t count, char* result) {
  with_element(type, [&]<class T>(T*) { reduce_as<T>(reduction, parts, factors, count, result); });
}

}  // namespace adapter
