#include "epilogues.h"

#include <cmath>
#include <numbers>

namespace adapter {

// Both vendors use the approximation by tanh.
template <class T>
T activate(Activation activation, T value, T aux) {
  constexpr T kScale = std::numbers::sqrt2 * std::numbers::inv_sqrtpi, kCubic = 0.044715;
  if (activation == Activation::kRelu) return std::max(value, T(0));
  const T x = activation == Activation::kGelu ? value : aux;
  const T t = std::tanh(kScale * x * (1 + kCubic * x * x));
  if (activation == Activation::kGelu) return x * (1 + t) / 2;
  return value * (1 + t + x * (1 - t * t) * kScale * (1 + 3 * kCubic * x * x)) / 2;
}

void sum_columns(const View& matrix, const View& sums) {
  std::vector<double> total(matrix.rows), values(matrix.rows);
  for (int64_t column = 0; column < matrix.columns; column++) {
    matrix.read(column, values.data());
    for (int64_t i = 0; i < matrix.rows; i++) total[i] += values[i];
  }
  sums.write(0, total.data());
}

double largest_size(const View& matrix) {
  std::vector<double> values(matrix.rows);
  double largest = 0;
  for (int64_t column = 0; column < matrix.columns; column++) {
    matrix.read(column, values.data());
    for (const double value : values) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

template <class T>
void apply_in(const Epilogue& epilogue, const View& product, const View& bias, const View& aux,
              float aux_scale) {
  const int64_t rows = product.rows;
  const bool is_backward = epilogue.activation == Activation::kGeluGradient;
  std::vector<T> offsets(rows), inputs(rows);
  if (epilogue.bias == Bias::kAdded) bias.read(0, offsets.data());
  for (int64_t column = 0; column < product.columns; column++) {
    T* const values = reinterpret_cast<T*>(product.data) + column * rows;
    for (int64_t i = 0; i < rows; i++) values[i] += offsets[i];
    if (is_backward) aux.read(column, inputs.data());
    if (epilogue.has_aux && !is_backward) {
      for (int64_t i = 0; i < rows; i++) inputs[i] = values[i] * aux_scale;
      aux.write(column, inputs.data());
    }
    if (epilogue.activation == Activation::kNone) continue;
    for (int64_t i = 0; i < rows; i++) {
      values[i] = activate(epilogue.activation, values[i], inputs[i]);
    }
  }
}

void apply(const Epilogue& epilogue, const View& product, const View& bias, const View& aux,
           float aux_scale) {
  (product.type == HIP_R_64F ? apply_in<double> : apply_in<float>)(epilogue, product, bias, aux,
                                                                   aux_scale);
}

}  // namespace adapter
