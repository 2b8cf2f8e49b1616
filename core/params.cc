#include "headrace/core/params.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "headrace/core/wrap_text.h"

namespace headrace {

std::string FormatParamDocs(absl::Span<const ParamDoc> docs) {
  std::string text;
  for (const ParamDoc& doc : docs) {
    absl::StrAppend(&text, doc.name, " : ", doc.type,
                    doc.required
                        ? ", required"
                        : ", default " + FormatValue(doc.default_value),
                    "\n");
    std::string help = doc.help;
    if (!doc.range.empty()) absl::StrAppend(&help, " Must be ", doc.range, ".");
    if (!doc.choices.empty())
      absl::StrAppend(&help, " One of ", absl::StrJoin(doc.choices, ", "), ".");
    if (!doc.alias.empty())
      absl::StrAppend(&help, " Also named ", doc.alias, ".");
    text += WrapText(help, 4);
  }
  return text;
}

std::string ParamList::Field::RangeText() const {
  if (!bounded_) return "";
  if (lowest_ == std::numeric_limits<double>::lowest() &&
      highest_ == std::numeric_limits<double>::max())
    return "finite";
  if (highest_ == std::numeric_limits<double>::max())
    return absl::StrFormat("at least %.15g", lowest_);
  return absl::StrFormat("in [%.15g, %.15g]", lowest_, highest_);
}

absl::Status ParamList::Field::CheckRange(const Value& value) const {
  if (!bounded_ || value.is_none()) return absl::OkStatus();
  if (const auto* tensor = value.get<Tensor>()) {
    return ForEachElement(
        *tensor, [this](const Value& element) { return CheckRange(element); });
  }
  if (const auto* list = value.get<Value::List>()) {
    for (const Value& item : *list) ABSL_RETURN_IF_ERROR(CheckRange(item));
    return absl::OkStatus();
  }
  const absl::StatusOr<double> number = internal::ToDouble(value);
  if (!number.ok() || (*number >= lowest_ && *number <= highest_))
    return absl::OkStatus();
  return InvalidArgument(name_, " must be ", RangeText(), ", not ",
                         FormatValue(value));
}

absl::Status ParamList::Assign(const Args& args) const {
  absl::InlinedVector<bool, 16> given(fields_.size());
  for (const auto& arg : args) {
    const auto field = std::ranges::find_if(fields_, [&](const Field& f) {
      return f.name_ == arg.first ||
             (!f.alias_.empty() && f.alias_ == arg.first);
    });
    if (field == fields_.end()) {
      const auto name = [](std::string* out, const Field& f) {
        *out += f.name_;
      };
      return InvalidArgument(
          "unknown parameter ", Quoted(arg.first), "; ",
          fields_.empty() ? "there are none" : "the parameters are ",
          absl::StrJoin(fields_, ", ", name));
    }
    if (std::exchange(given[field - fields_.begin()], true))
      return InvalidArgument(field->name_, " is given twice");
    if (const absl::Status set = field->set_(field->address_, arg.second);
        !set.ok())
      return WithContext(set, arg.first);
    ABSL_RETURN_IF_ERROR(field->CheckRange(arg.second));
  }
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (fields_[i].required_ && !given[i])
      return InvalidArgument(fields_[i].name_, " is required");
  }
  return absl::OkStatus();
}

absl::Status ParamList::CheckRanges() const {
  for (const Field& field : fields_) {
    if (field.bounded_)
      ABSL_RETURN_IF_ERROR(field.CheckRange(field.get_(field.address_)));
  }
  return absl::OkStatus();
}

Args ParamList::ToArgs() const {
  Args args;
  for (const Field& field : fields_) {
    Value value = field.get_(field.address_);
    if (!field.omitted_if_none_ || !value.is_none())
      args.emplace_back(field.name_, std::move(value));
  }
  return args;
}

std::vector<ParamDoc> ParamList::Describe() const {
  std::vector<ParamDoc> docs;
  for (const Field& field : fields_) {
    ParamDoc& doc = docs.emplace_back();
    doc.name = field.name_;
    doc.alias = field.alias_;
    doc.required = field.required_;
    if (!field.required_) doc.default_value = field.get_(field.address_);
    doc.range = field.RangeText();
    doc.help = field.help_;
    doc.is_path = field.is_path_;
    doc.keyword_only = field.keyword_only_;
    field.describe_(doc);
  }
  std::ranges::stable_sort(docs, {}, &ParamDoc::keyword_only);
  return docs;
}

}  // namespace headrace
