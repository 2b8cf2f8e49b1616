#ifndef HEADRACE_DATASETS_SOURCES_MASK_CONVERTER_H_
#define HEADRACE_DATASETS_SOURCES_MASK_CONVERTER_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "headrace/datasets/dataset.h"
#include "headrace/datasets/sources/mask_options.h"

namespace headrace::internal {

// Gives masks their ids and their dtype.
class MaskConverter {
 public:
  static absl::StatusOr<MaskConverter> Create(const MaskOptions& options,
                                              DType dtype);

  DType dtype() const { return dtype_; }
  const MaskOptions& options() const { return options_; }

  // `mask` itself, or a copy in `scratch`. A value that has no id, or that the
  // dtype cannot hold, is kDataLoss.
  absl::StatusOr<SampleView> Convert(SampleView mask, Scratch& scratch) const;

 private:
  MaskConverter(MaskOptions options, DType dtype)
      : options_(std::move(options)), dtype_(dtype) {}

  absl::Status ConvertValues(DType from, const std::byte* in, std::byte* out,
                             int64_t count) const;
  void MakeByteTable();

  MaskOptions options_;
  DType dtype_;

  // The same from bytes to bytes. Each value that fails gives `failure_`.
  std::array<uint8_t, 256> byte_table_ = {};
  std::optional<uint8_t> failure_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_SOURCES_MASK_CONVERTER_H_
