// What hipBLASLt does to a product before it stores it.
#pragma once

#include "../views.h"

namespace adapter {

enum class Bias { kNone, kAdded, kSumOfD, kSumOfA, kSumOfB };
enum class Activation { kNone, kRelu, kGelu, kGeluGradient };

struct Epilogue {
  uint32_t code;
  Bias bias;
  Activation activation;
  bool has_aux;  // The activation's input: kept by a forward step, and read by a backward one.
};

// `product` is packed, and holds floats or doubles.
void apply(const Epilogue& epilogue, const View& product, const View& bias, const View& aux,
           float aux_scale);
double largest_size(const View& matrix);
void sum_columns(const View& matrix, const View& sums);

}  // namespace adapter
