// Narrow floats are computed in float64 and rounded after each operation, which
// gives the same bits: float64 has more than twice their precision.

#include "headrace/kernels/percentile/estimator.h"

#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "headrace/core/half.h"
#include "headrace/kernels/percentile/keys.h"

namespace headrace::percentile {

template <class Key>
struct Estimator<Key>::Row {
  const Key* lower;
  const Key* upper;
  int64_t count;
  double weight;
  std::byte* results;
  int64_t stride;
  int result_size;
};

namespace {

template <class T>
using RowOf = typename Estimator<typename KeyCodec<T>::Key>::Row;

template <class Float>
Float Narrow(double value) {
  if constexpr (std::is_class_v<Float>) {
    return Float::From(value);
  } else {
    return static_cast<Float>(value);
  }
}

template <class Float>
double Round(double value) {
  if constexpr (std::is_class_v<Float>) {
    return Float::From(value).ToFloat();
  } else {
    return static_cast<Float>(value);
  }
}

template <class Visitor>
void VisitFloat(DType dtype, Visitor&& visit) {
  VisitDType(dtype, [&]<class T>(T value) {
    if constexpr (IsFloat(kDTypeOf<T>)) visit(value);
  });
}

template <class T>
void Store(T value, std::byte* to) {
  std::memcpy(to, &value, sizeof value);
}

// Writes the lower neighbour, with no interpolation. The result may be a wider
// integer than the input.
template <class T>
void CopyRow(const RowOf<T>& operands) {
  const RowOf<T> row = operands;
  for (int64_t i = 0; i < row.count; ++i) {
    const T value = KeyCodec<T>::Value(row.lower[i]);
    std::byte* to = row.results + i * row.stride;
    if (row.result_size == sizeof(T)) {
      Store(value, to);
    } else if constexpr (std::is_integral_v<T>) {
      if (row.result_size == 2) Store(static_cast<int16_t>(value), to);
      if (row.result_size == 4) Store(static_cast<int32_t>(value), to);
      if (row.result_size == 8) Store(static_cast<int64_t>(value), to);
    }
  }
}

template <class T, class Result>
void MeanRow(const RowOf<T>& operands) {
  const RowOf<T> row = operands;
  using Sum = std::conditional_t<std::is_class_v<Result>, float, Result>;
  for (int64_t i = 0; i < row.count; ++i) {
    double mean = KeyCodec<T>::Real(row.lower[i]);
    if (row.weight > 0)
      mean = Round<Sum>(mean + KeyCodec<T>::Real(row.upper[i])) / 2;
    Store(Narrow<Result>(mean), row.results + i * row.stride);
  }
}

// For neighbours whose difference is not finite in their dtype.
double InterpolateExtremes(double a, double b, double weight) {
  if (std::isinf(a) || std::isinf(b)) return a + b;
  const double half_gap = b / 2 - a / 2;
  return 2 * (weight < 0.5 ? a / 2 + half_gap * weight
                           : b / 2 - half_gap * (1 - weight));
}

template <class T, class Result>
void InterpolateRow(const RowOf<T>& operands) {
  const RowOf<T> row = operands;
  using Codec = KeyCodec<T>;
  using Real = std::conditional_t<
      std::is_same_v<T, float> && std::is_same_v<Result, float>, float, double>;
  const bool from_upper = row.weight >= 0.5;
  const auto factor = static_cast<Real>(
      Round<Result>(from_upper ? row.weight - 1 : row.weight));
  for (int64_t i = 0; i < row.count; ++i) {
    const auto a = static_cast<Real>(Codec::Real(row.lower[i]));
    const auto b = static_cast<Real>(Codec::Real(row.upper[i]));
    Real gap;
    if constexpr (Codec::kIsFloat) {
      gap = static_cast<Real>(Round<T>(b - a));
    } else {
      using Unsigned = std::make_unsigned_t<typename Codec::Key>;
      gap = static_cast<Real>(static_cast<Unsigned>(row.upper[i]) -
                              static_cast<Unsigned>(row.lower[i]));
    }
    const Real result =
        std::isfinite(gap)
            ? (from_upper ? b : a) +
                  static_cast<Real>(Round<Result>(gap * factor))
            : static_cast<Real>(InterpolateExtremes(a, b, row.weight));
    Store(Narrow<Result>(result), row.results + i * row.stride);
  }
}

}  // namespace

double RoundTo(DType dtype, double value) {
  if (dtype != DType::kFloat64)
    VisitFloat(dtype, [&]<class T>(T) { value = Round<T>(value); });
  return value;
}

template <class Key>
Estimator<Key>::Estimator(const Question& question, DType input_dtype,
                          int64_t slice_count, std::byte* results)
    : question_(question), slice_count_(slice_count), results_(results) {
  VisitKeyed<Key>(input_dtype, [&]<class T>(T) {
    if (question.is_median) {
      write_row_ =
          MeanRow<T, std::conditional_t<KeyCodec<T>::kIsFloat, T, double>>;
    } else if (Selects(question.method) || !IsFloat(question.result_dtype)) {
      write_row_ = CopyRow<T>;
    } else {
      VisitFloat(question.result_dtype, [&]<class Result>(Result) {
        if constexpr (sizeof(Result) >= sizeof(T))
          write_row_ = InterpolateRow<T, Result>;
      });
    }
  });
}

template <class Key>
void Estimator<Key>::Write(size_t quantile, ResultRun run, double weight,
                           const Key* lower, const Key* upper) const {
  const int size = SizeOf(question_.result_dtype);
  const int64_t first =
      static_cast<int64_t>(quantile) * slice_count_ + run.first;
  write_row_({lower, upper, run.count, RoundTo(question_.weight_dtype, weight),
              results_ + first * size, run.step * size, size});
}

template <class Key>
void Estimator<Key>::WriteSlice(int64_t index, const Ranks& ranks,
                                const Key* keys) const {
  for (size_t quantile = 0; quantile < ranks.positions().size(); ++quantile) {
    const Position position = ranks.positions()[quantile];
    const Key* lower = keys + ranks.IndexOf(position.rank);
    Write(quantile, {index}, position.weight, lower,
          lower + (position.upper_rank() - position.rank));
  }
}

template <class Key>
void Estimator<Key>::WriteNan(int64_t index) const {
  VisitFloat(question_.result_dtype, [&]<class T>(T) {
    const T nan = Narrow<T>(std::numeric_limits<double>::quiet_NaN());
    for (size_t quantile = 0; quantile < question_.fractions.size(); ++quantile)
      Store(nan, results_ + (quantile * slice_count_ + index) * sizeof(T));
  });
}

template class Estimator<int32_t>;
template class Estimator<int64_t>;

}  // namespace headrace::percentile
