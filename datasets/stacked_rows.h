#ifndef HEADRACE_DATASETS_STACKED_ROWS_H_
#define HEADRACE_DATASETS_STACKED_ROWS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "absl/types/span.h"
#include "headrace/core/tensor.h"
#include "headrace/datasets/codecs/sample_view.h"

namespace headrace::internal {

// The rows of one tensor, as views that cost next to nothing to make.
class StackedRows {
 public:
  // `first` is a view of the tensor's first row, with its axes in any order.
  StackedRows(Tensor all, const SampleView& first)
      : all_(std::move(all)), first_(first), stride_(all_.strides()[0]) {
    // Only the start of a longer row is prefetched: the CPU's own prefetcher
    // takes over from there.
    constexpr int64_t kLongestPrefetch = 4096;
    if (first.is_contiguous())
      prefetch_bytes_ = std::min(first.spec.byte_size(), kLongestPrefetch);
  }

  // Keeps the axes as the tensor has them.
  static absl::StatusOr<StackedRows> Of(Tensor all) {
    SampleView first = {.data = all.data()};
    ABSL_ASSIGN_OR_RETURN(
        first.spec, SampleSpec::Of(all.dtype(), Dims(all.shape()).subspan(1)));
    std::copy(all.strides().begin() + 1, all.strides().end(),
              first.strides.begin());
    return StackedRows(std::move(all), first);
  }

  SampleView operator[](int64_t index) const {
    SampleView row = first_;
    row.data += index * stride_;
    return row;
  }

  // The part of a row that is worth prefetching.
  absl::Span<const std::byte> Head(int64_t index) const {
    return {first_.data + index * stride_, prefetch_bytes_};
  }

 private:
  Tensor all_;
  SampleView first_;
  int64_t stride_;
  size_t prefetch_bytes_ = 0;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STACKED_ROWS_H_
