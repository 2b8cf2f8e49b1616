#include "headrace/datasets/sources/mask_converter.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "absl/strings/str_format.h"
#include "headrace/kernels/cast/elements.h"
#include "headrace/kernels/color/byte_table.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace::internal {
namespace {

constexpr int64_t kChunk = 512;
using Chunk = std::array<double, kChunk>;

std::byte* BytesOf(Chunk& chunk) {
  return reinterpret_cast<std::byte*>(chunk.data());
}

// Fails unless `dtype` holds each value. A float may round.
absl::Status Store(Chunk& values, int64_t count, DType dtype, std::byte* out) {
  CastElements(DType::kFloat64, BytesOf(values), dtype, out, count);
  if (IsFloat(dtype)) return absl::OkStatus();
  Chunk stored;
  CastElements(dtype, out, DType::kFloat64, BytesOf(stored), count);
  const auto lost =
      std::mismatch(values.begin(), values.begin() + count, stored.begin())
          .first;
  if (lost == values.begin() + count) return absl::OkStatus();
  return DataLoss("the value ", absl::StrFormat("%.15g", *lost),
                  " does not fit ", NameOf(dtype),
                  "; set mask_dtype, or map it with ids");
}

}  // namespace

absl::StatusOr<MaskConverter> MaskConverter::Create(const MaskOptions& options,
                                                    DType dtype) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  if (options.other_ids && !options.ids)
    return InvalidArgument("other_ids needs ids");
  if (options.ids) {
    std::map<int64_t, int64_t> all = options.ids->ids;
    all.emplace(INT64_MIN, options.other_ids.value_or(0));
    for (const auto& [stored, id] : all) {
      Chunk value = {static_cast<double>(id)}, out;
      if (!Store(value, 1, dtype, BytesOf(out)).ok())
        return InvalidArgument("ids: ", id, " does not fit ", NameOf(dtype));
    }
  }
  MaskConverter converter(options, dtype);
  if (SizeOf(dtype) == 1) converter.MakeByteTable();
  return converter;
}

void MaskConverter::MakeByteTable() {
  std::array<bool, 256> fails = {}, taken = {};
  for (int value = 0; value < 256; ++value) {
    const auto in = static_cast<std::byte>(value);
    fails[value] =
        !ConvertValues(DType::kUInt8, &in,
                       reinterpret_cast<std::byte*>(&byte_table_[value]), 1)
             .ok();
    if (!fails[value]) taken[byte_table_[value]] = true;
  }
  for (int value = 0; value < 256; ++value) {
    if (!fails[value]) continue;
    byte_table_[value] =
        static_cast<uint8_t>(std::ranges::find(taken, false) - taken.begin());
    failure_ = byte_table_[value];
  }
}

absl::Status MaskConverter::ConvertValues(DType from, const std::byte* in,
                                          std::byte* out, int64_t count) const {
  Chunk values;
  double last = NAN, last_id = 0;  // Most pixels are like the one before.
  for (int64_t first = 0; first < count; first += kChunk) {
    const int64_t length = std::min(kChunk, count - first);
    CastElements(from, in + first * SizeOf(from), DType::kFloat64,
                 BytesOf(values), length);
    for (int64_t i = 0; options_.threshold && i < length; ++i)
      values[i] = values[i] >= *options_.threshold ? 1 : 0;
    for (int64_t i = 0; options_.ids && i < length; ++i) {
      if (values[i] != last) {
        last = values[i];
        const auto& ids = options_.ids->ids;
        const auto found = last == std::trunc(last) && std::abs(last) < 0x1p63
                               ? ids.find(static_cast<int64_t>(last))
                               : ids.end();
        if (found == ids.end() && !options_.other_ids) {
          return DataLoss("the value ", absl::StrFormat("%.15g", last),
                          " is not in ids; add it, or set other_ids");
        }
        last_id = static_cast<double>(found == ids.end() ? *options_.other_ids
                                                         : found->second);
      }
      values[i] = last_id;
    }
    ABSL_RETURN_IF_ERROR(
        Store(values, length, dtype_, out + first * SizeOf(dtype_)));
  }
  return absl::OkStatus();
}

absl::StatusOr<SampleView> MaskConverter::Convert(SampleView mask,
                                                  Scratch& scratch) const {
  const DType from = mask.spec.dtype;
  const bool maps = options_.ids || options_.threshold;
  if (from == dtype_ && !maps) return mask;
  if (!mask.is_contiguous()) {
    ABSL_ASSIGN_OR_RETURN(std::byte * copy,
                          scratch.Allocate(mask.spec.byte_size()));
    CopyToRowMajor(mask.AsTensor(), copy);
    mask.data = copy;
  }
  mask.spec.dtype = dtype_;
  const int64_t count = mask.spec.size();
  ABSL_ASSIGN_OR_RETURN(std::byte* const out,
                        scratch.Allocate(mask.spec.byte_size()));
  bool done = false;
  if (from == DType::kUInt8 && SizeOf(dtype_) == 1) {
    MapBytes(byte_table_, reinterpret_cast<const uint8_t*>(mask.data), count,
             reinterpret_cast<uint8_t*>(out));
    done = !failure_ || std::memchr(out, *failure_, count) == nullptr;
  } else if (from == DType::kUInt8 && !maps) {
    CastElements(from, mask.data, dtype_, out, count);
    done = true;
  }
  if (!done) ABSL_RETURN_IF_ERROR(ConvertValues(from, mask.data, out, count));
  return SampleView::RowMajor(mask.spec, out);
}

}  // namespace headrace::internal
