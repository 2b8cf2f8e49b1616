#include "headrace/core/dtype.h"

#include <atomic>
#include <string>

namespace headrace {
namespace {

std::atomic<DType> default_dtype = DType::kFloat32;

}  // namespace

absl::StatusOr<DType> DTypeFromCode(int code) {
  for (const DTypeInfo& info : kDTypes) {
    if (static_cast<int>(info.value) == code) return info.value;
  }
  std::string known;
  for (const DTypeInfo& info : kDTypes) {
    absl::StrAppend(&known, known.empty() ? "" : ", ",
                    static_cast<int>(info.value), " ", info.name);
  }
  return InvalidArgument("dtype code ", code, " is not one of ", known);
}

DType DefaultDType() { return default_dtype; }

absl::Status SetDefaultDType(DType dtype) {
  if (!IsFloat(dtype)) {
    return InvalidArgument(
        "the default dtype must be float16, bfloat16, float32 or float64, not ",
        NameOf(dtype));
  }
  default_dtype = dtype;
  return absl::OkStatus();
}

}  // namespace headrace
