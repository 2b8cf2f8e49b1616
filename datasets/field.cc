#include "headrace/datasets/field.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <string_view>

#include "absl/strings/ascii.h"
#include "headrace/datasets/codecs/sample_view.h"

namespace headrace {
namespace {

// What a field of this role must be, or null if it is so.
const char* Unmet(Role role, DType dtype, Dims shape) {
  const size_t rank = shape.size();
  const bool floats = dtype == DType::kFloat32;
  switch (role) {
    case Role::kImage:
      return rank == 2 || rank == 3 ? nullptr : "[C,H,W] or [H,W]";
    case Role::kMask:
      return rank == 2 || rank == 3 ? nullptr : "[H,W] or [objects,H,W]";
    case Role::kBoxes:
      return floats && rank == 2 && shape[1] == 4 ? nullptr
                                                  : "float32 [objects,4]";
    case Role::kKeypoints:
      return floats && rank == 3 && shape[2] == 2
                 ? nullptr
                 : "float32 [objects,points,2]";
    case Role::kPerObject:
      return rank > 0 ? nullptr : "[objects,...]";
    case Role::kText:
      return rank <= 1 ? nullptr : "of rank 0 or 1";
    case Role::kArray:
      break;
  }
  return nullptr;
}

absl::Status CheckFill(const FieldInfo& field) {
  if (field.role != Role::kMask || !std::isfinite(field.fill))
    return IsFloat(field.dtype) || std::isfinite(field.fill)
               ? absl::OkStatus()
               : InvalidArgument("fill must be finite");
  if (IsFloat(field.dtype) || IsComplex(field.dtype)) return absl::OkStatus();
  const bool is_signed = KindOf(field.dtype) == DTypeKind::kSigned;
  const double end =
      field.dtype == DType::kBool
          ? 2
          : std::ldexp(1, 8 * SizeOf(field.dtype) - (is_signed ? 1 : 0));
  if (field.fill == std::trunc(field.fill) && field.fill < end &&
      field.fill >= (is_signed ? -end : 0))
    return absl::OkStatus();
  return InvalidArgument("fill ", field.fill, " does not fit ",
                         NameOf(field.dtype));
}

absl::Status CheckPairs(const FlipPairs& pairs, Dims shape) {
  for (const auto& pair : pairs) {
    const auto [least, most] = std::minmax(pair[0], pair[1]);
    if (least >= 0 && shape.size() >= 2 &&
        (shape[1] == kVaries || shape[0] == 0 || most < shape[1]))
      continue;
    return InvalidArgument("flip_pairs has [", pair[0], ", ", pair[1],
                           "], which is outside the second axis of ",
                           FormatShape(shape));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<BoxFormat> ParamTraits<BoxFormat>::FromValue(
    const Value& value) {
  const auto* name = value.get<std::string>();
  return ParseEnum<BoxFormat>(name != nullptr ? absl::AsciiStrToLower(*name)
                                              : DescribeValue(value));
}

absl::Status CheckField(const FieldInfo& field, DType dtype, Dims shape) {
  if (const char* wanted = Unmet(field.role, dtype, shape)) {
    return InvalidArgument("the role ", NameOf(field.role), " needs ", wanted,
                           ", not ", Describe(dtype, shape));
  }
  if (shape.size() > kMaxSampleRank)
    return SampleSpec::Of(dtype, shape).status();
  for (const auto& [label, pairs] : field.flip_pairs_by_label)
    ABSL_RETURN_IF_ERROR(CheckPairs(pairs, shape));
  return CheckPairs(field.flip_pairs, shape);
}

absl::Status CheckFields(absl::Span<const FieldInfo> fields) {
  if (fields.empty()) return InvalidArgument("there are no fields");
  std::set<std::string_view> names;
  for (const FieldInfo& field : fields) {
    if (field.name.empty()) return InvalidArgument("a field has no name");
    if (!names.insert(field.name).second)
      return InvalidArgument("two fields are named ", Quoted(field.name));
    absl::Status status = CheckField(field, field.dtype, field.shape);
    status.Update(CheckFill(field));
    ABSL_RETURN_IF_ERROR(WithContext(status, Printable(field.name)));
  }
  return absl::OkStatus();
}

}  // namespace headrace
