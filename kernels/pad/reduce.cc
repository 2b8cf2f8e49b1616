#include "headrace/kernels/pad/reduce.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "headrace/core/threads.h"
#include "headrace/kernels/cast/elements.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace::internal {
namespace {

// NumPy converts this many elements at a time, and sums each such part alone.
constexpr int64_t kBuffered = 8192;
constexpr int64_t kBytesPerTask = 512 << 10;
constexpr int64_t kTinyMatrix = 64, kManyMatrices = 16;

template <class T>
T Load(const std::byte* from, int64_t index) {
  T value;
  std::memcpy(&value, from + index * sizeof(T), sizeof(T));
  return value;
}

// NumPy's pairwise sum of `count` numbers. kParts is 2 for complex data, whose
// real and imaginary parts alternate and are summed separately.
template <class T, int kParts>
std::array<T, kParts> PairwiseSum(const std::byte* in, int64_t count) {
  std::array<T, kParts> sums = {};
  if (count > 128) {
    const int64_t half = count / 16 * 8;
    sums = PairwiseSum<T, kParts>(in, half);
    const auto rest =
        PairwiseSum<T, kParts>(in + half * sizeof(T), count - half);
    for (int part = 0; part < kParts; ++part) sums[part] += rest[part];
    return sums;
  }
  int64_t done = 0;
  if (count >= 8) {
    T r[8] = {};
    for (; done + 8 <= count; done += 8) {
#pragma GCC unroll 8
      for (int i = 0; i < 8; ++i) r[i] += Load<T>(in, done + i);
    }
    if constexpr (kParts == 1) {
      sums = {((r[0] + r[1]) + (r[2] + r[3])) +
              ((r[4] + r[5]) + (r[6] + r[7]))};
    } else {
      sums = {(r[0] + r[2]) + (r[4] + r[6]), (r[1] + r[3]) + (r[5] + r[7])};
    }
  }
  for (; done < count; ++done) sums[done % kParts] += Load<T>(in, done);
  return sums;
}

template <class T, int kParts>
void AddPairwise(const std::byte* in, int64_t count, std::byte* total) {
  std::array<T, kParts> sums = PairwiseSum<T, kParts>(in, count * kParts);
  for (int part = 0; part < kParts; ++part) sums[part] += Load<T>(total, part);
  std::memcpy(total, sums.data(), sizeof(sums));
}

DType WorkingDType(DType dtype, Reduction reduction) {
  if (IsFloat(dtype) || IsComplex(dtype))
    return SizeOf(dtype) == 2 ? DType::kFloat32 : dtype;
  if (reduction == Reduction::kSum) return DType::kFloat64;
  return dtype == DType::kBool ? DType::kUInt8 : dtype;
}

// Whether the result is independent of the order of the elements. That holds
// for sums of 8- and 16-bit integers too, which are exact.
bool TakesAnyOrder(DType dtype, Reduction reduction) {
  return reduction != Reduction::kSum ||
         (!IsFloat(dtype) && !IsComplex(dtype) && SizeOf(dtype) <= 2);
}

// Reduces the columns of matrices, on one thread.
class Reducer {
 public:
  // `pairwise` is for matrices of one contiguous column.
  Reducer(DType dtype, Reduction reduction, bool pairwise)
      : dtype_(dtype),
        working_(WorkingDType(dtype, reduction)),
        size_(SizeOf(working_)),
        parts_(IsComplex(dtype) ? 2 : 1),
        is_sum_(reduction == Reduction::kSum),
        any_order_(TakesAnyOrder(dtype, reduction)) {
    const bool single = size_ == 4 * parts_;
    fold_ = FindFoldLoop(reduction, parts_ == 1 ? working_
                                    : single    ? DType::kFloat32
                                                : DType::kFloat64);
    if (is_sum_ && pairwise) {
      add_ = parts_ == 1
                 ? (single ? AddPairwise<float, 1> : AddPairwise<double, 1>)
                 : (single ? AddPairwise<float, 2> : AddPairwise<double, 2>);
    }
  }

  // `count` is at most kBuffered.
  void Run(const std::byte* in, int64_t stride, int64_t rows, int64_t count,
           std::byte* totals) {
    if (is_sum_) {
      std::memset(totals, 0, count * size_);
    } else {
      CastElements(dtype_, in, working_, totals, count);
    }
    if (dtype_ == working_) return Accumulate(in, stride, rows, count, totals);

    const int64_t most = kBuffered / count, row_bytes = count * size_;
    for (int64_t top = 0; top < rows; top += most) {
      const int64_t some = std::min(most, rows - top);
      const int64_t together = stride == count * SizeOf(dtype_) ? some : 1;
      for (int64_t row = 0; row < some; row += together)
        CastElements(dtype_, in + (top + row) * stride, working_,
                     buffer_ + row * row_bytes, together * count);
      Accumulate(buffer_, row_bytes, some, count, totals);
    }
  }

 private:
  void Accumulate(const std::byte* in, int64_t stride, int64_t rows,
                  int64_t count, std::byte* totals) const {
    if (add_ != nullptr) return add_(in, rows, totals);

    // A narrow row does not fill a vector. If the order does not matter, fold
    // several rows as one wide row.
    constexpr int64_t kVector = 64, kNarrow = 128;
    const int64_t group = kVector / size_, groups = rows / group;
    if (any_order_ && stride == count * size_ && stride < kNarrow &&
        count > 1 && groups > 1) {
      alignas(kVector) std::byte wide[kVector * kNarrow];
      std::memcpy(wide, in, group * stride);
      fold_(in + group * stride, group * stride, groups - 1, group * count,
            wide);
      for (int64_t half = group / 2; half > 0; half /= 2)
        fold_(wide + half * stride, 0, 1, half * count, wide);
      fold_(wide, 0, 1, count, totals);
      in += groups * group * stride;
      rows -= groups * group;
    }
    fold_(in, stride, rows, count * parts_, totals);
  }

  const DType dtype_, working_;
  const int64_t size_, parts_;
  const bool is_sum_, any_order_;
  FoldLoop fold_ = nullptr;
  void (*add_)(const std::byte*, int64_t, std::byte*) = nullptr;
  alignas(64) std::byte buffer_[kBuffered * sizeof(double)];
};

// Many tiny matrices would cost more in calls than in arithmetic. With `axis`
// outermost they are one wide matrix.
absl::StatusOr<Tensor> ReduceAsOneMatrix(const Tensor& x, int axis,
                                         Reduction reduction) {
  Shape shape = x.shape();
  Strides strides = x.strides();
  std::rotate(shape.begin(), &shape[axis], &shape[axis] + 1);
  std::rotate(strides.begin(), &strides[axis], &strides[axis] + 1);
  ABSL_ASSIGN_OR_RETURN(const Tensor matrix,
                        Contiguous(x.View(shape, strides)));
  ABSL_ASSIGN_OR_RETURN(const Tensor result, Reduce(matrix, 0, reduction));
  shape = x.shape();
  shape[axis] = 1;
  return result.View(shape, RowMajorStrides(shape, result.element_size()));
}

}  // namespace

absl::StatusOr<Tensor> Reduce(const Tensor& x, int axis, Reduction reduction) {
  const int64_t rows = x.shape()[axis], stride = x.strides()[axis],
                element = x.element_size();
  const int64_t inner = ElementCount(Dims(x.shape()).subspan(axis + 1));
  const bool is_innermost = inner == 1;
  // A pairwise sum of fewer than 8 numbers is a plain one.
  const bool folds = !is_innermost || TakesAnyOrder(x.dtype(), reduction) ||
                     rows * (IsComplex(x.dtype()) ? 2 : 1) < 8;
  if (folds && rows * inner <= kTinyMatrix &&
      x.size() >= kManyMatrices * rows * inner)
    return ReduceAsOneMatrix(x, axis, reduction);
  if (is_innermost && stride != element) {
    ABSL_ASSIGN_OR_RETURN(const Tensor dense,
                          Tensor::Allocate(x.dtype(), x.shape()));
    CopyToRowMajor(x, dense.mutable_data());
    return Reduce(dense, axis, reduction);
  }
  Shape shape = x.shape();
  shape[axis] = 1;
  ABSL_ASSIGN_OR_RETURN(
      Tensor result,
      Tensor::Allocate(WorkingDType(x.dtype(), reduction), shape));

  // The contiguous run after `axis` gives the columns, and the other axes count
  // the matrices. A task is some columns of one matrix.
  int64_t columns = 1;
  int outer = x.rank();
  while (outer - 1 > axis &&
         (shape[outer - 1] == 1 || x.strides()[outer - 1] == columns * element))
    columns *= shape[--outer];
  const int64_t width = std::min(columns, kBuffered / 8),
                strips = (columns + width - 1) / width;
  ParallelFor(
      result.size() / columns * strips,
      1 + kBytesPerTask / (rows * width * element),
      [&](int64_t begin, int64_t end) {
        Reducer reducer(x.dtype(), reduction, /*pairwise=*/is_innermost);
        for (int64_t task = begin; task < end; ++task) {
          const int64_t matrix = task / strips, left = task % strips * width;
          const std::byte* in = x.data() + left * element;
          for (int64_t i = outer - 1, rest = matrix; rest != 0;
               rest /= shape[i--])
            in += rest % shape[i] * x.strides()[i];
          reducer.Run(in, stride, rows, std::min(width, columns - left),
                      result.mutable_data() +
                          (matrix * columns + left) * result.element_size());
        }
      });
  return result;
}

}  // namespace headrace::internal
