#include "headrace/datasets/codecs/coco/json_items.h"

#include <algorithm>
#include <cmath>

#include "fast_float/fast_float.h"
#include "headrace/core/interrupt.h"
#include "rapidjson/error/en.h"
#include "rapidjson/reader.h"

namespace headrace::coco {
namespace {

// NOLINTBEGIN(readability-identifier-naming): RapidJSON's names.

// RapidJSON's input. After an error it acts as if at the end.
class Input {
 public:
  using Ch = char;

  explicit Input(ByteStream& stream) : stream_(stream) { Refill(); }

  char Peek() const { return *at_; }
  char Take() {
    const char taken = *at_;
    if (++at_ >= end_) Refill();
    return taken;
  }
  size_t Tell() const { return before_ + (at_ - buffer_.data()); }

  // Only parsing in place uses these.
  char* PutBegin() { return nullptr; }
  void Put(char) {}
  size_t PutEnd(char*) { return 0; }

  const absl::Status& status() const { return status_; }

 private:
  void Refill() {
    before_ += end_ - buffer_.data();
    absl::StatusOr<int64_t> count = 0;
    if (status_.ok()) status_ = internal::InterruptScope::Check();
    if (status_.ok()) count = stream_.Read(buffer_.data(), std::ssize(buffer_));
    status_.Update(count.status());
    at_ = buffer_.data();
    end_ = at_ + count.value_or(0);
    if (at_ == end_) buffer_[0] = '\0';
  }

  ByteStream& stream_;
  std::vector<char> buffer_ = std::vector<char>(1 << 18);
  const char *at_ = buffer_.data(), *end_ = at_;
  size_t before_ = 0;
  absl::Status status_;
};

class Handler
    : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
 public:
  Handler(absl::Span<JsonMember* const> members,
          absl::FunctionRef<absl::Status(std::string_view)> take)
      : members_(members), take_(take) {}

  bool Null() { return depth_ > 0 || Fail("expected an object"); }
  bool Bool(bool value) { return RawNumber(value ? "1" : "0", 1, false); }

  bool RawNumber(const char* text, unsigned length, bool) {
    if (depth_ < kItem) return Stray();
    if (member_ == nullptr) return true;
    member_->is_given = true;
    double& number = member_->numbers.emplace_back(NAN);
    fast_float::from_chars(text, text + length, number);
    if (member_->is_list) return true;
    int64_t integer = 0;
    if (const auto parsed =
            fast_float::from_chars(text, text + length, integer);
        parsed.ec == std::errc() && parsed.ptr == text + length) {
      member_->integer = integer;
    } else if (number == std::trunc(number) && std::abs(number) < 0x1p53) {
      member_->integer = static_cast<int64_t>(number);
    }
    return true;
  }

  bool String(const char* text, unsigned length, bool) {
    if (depth_ < kItem) return Stray();
    if (member_ == nullptr) return true;
    if (double number = 0;
        member_->is_numeric && length > 0 &&
        fast_float::from_chars(text, text + length, number).ptr ==
            text + length)
      return RawNumber(text, length, false);
    member_->is_given = true;
    member_->texts.emplace_back(text, length);
    return true;
  }

  bool Key(const char* text, unsigned length, bool) {
    const std::string_view key(text, length);
    member_ = nullptr;
    member_depth_ = depth_;
    if (depth_ == kRoot) {
      const auto found = std::ranges::find(members_, key, &JsonMember::list);
      list_ = found == members_.end() ? "" : (*found)->list;
      position_ = 0;
    } else if (depth_ == kItem && !list_.empty()) {
      member_ = Find(key_ = key);
    } else if (depth_ <= kItem + 2 && !list_.empty()) {
      member_ = Find(absl::StrCat(key_, ".", key));
      if (member_ != nullptr && member_->is_given)
        member_->ends.push_back(member_->numbers.size());
    }
    return true;
  }

  bool StartObject() {
    if (depth_ == kRoot && !Stray()) return false;
    if (depth_ == kList) {
      for (JsonMember* member : members_) {
        member->is_given = member->is_list = member->holds_objects = false;
        member->integer.reset();
        member->numbers.clear();
        member->texts.clear();
        member->ends.clear();
      }
    } else if (member_ != nullptr) {
      member_->is_given = member_->holds_objects = true;
    }
    member_ = nullptr;
    return Deepen();
  }

  bool EndObject(unsigned) {
    member_ = nullptr;
    if (--depth_ != kList || list_.empty()) return true;
    status_ = take_(list_);
    if (!status_.ok())
      status_ = WithContext(status_, absl::StrCat(list_, "[", position_, "]"));
    ++position_;
    return status_.ok();
  }

  bool StartArray() {
    if (depth_ != kRoot && depth_ < kItem && !Stray()) return false;
    if (member_ != nullptr) member_->is_given = member_->is_list = true;
    return Deepen();
  }

  bool EndArray(unsigned) {
    if (--depth_ == member_depth_ + 1 && member_ != nullptr)
      member_->ends.push_back(member_->numbers.size());
    return true;
  }

  const absl::Status& status() const { return status_; }

 private:
  // How many brackets are open within the document, a list and an item.
  static constexpr int kRoot = 1, kList = 2, kItem = 3;

  JsonMember* Find(std::string_view key) const {
    for (JsonMember* member : members_) {
      if (member->key == key && member->list == list_) return member;
    }
    return nullptr;
  }

  bool Fail(std::string_view what) {
    status_ = DataLoss(what);
    return false;
  }

  // For a value where an item, a list of them or the document should be.
  bool Stray() {
    if (depth_ == 0)
      return Fail("expected an object, with images and annotations");
    return list_.empty() || Fail(absl::StrCat(list_, " is no list of objects"));
  }

  // The parser recurses.
  bool Deepen() { return ++depth_ <= 64 || Fail("brackets nest too deeply"); }

  const absl::Span<JsonMember* const> members_;
  const absl::FunctionRef<absl::Status(std::string_view)> take_;
  int depth_ = 0;
  std::string_view list_;  // Empty in one that is not wanted.
  int64_t position_ = 0;
  std::string key_;
  JsonMember* member_ = nullptr;
  int member_depth_ = 0;
  absl::Status status_;
};

// NOLINTEND(readability-identifier-naming)

}  // namespace

absl::Status ReadJsonItems(
    ByteStream& json, absl::Span<JsonMember* const> members,
    absl::FunctionRef<absl::Status(std::string_view list)> take) {
  Input input(json);
  Handler handler(members, take);
  // Python writes NaN, and a number that is skipped need not be converted.
  constexpr unsigned kFlags =
      rapidjson::kParseNanAndInfFlag | rapidjson::kParseNumbersAsStringsFlag;
  const rapidjson::ParseResult result =
      rapidjson::Reader().Parse<kFlags>(input, handler);
  ABSL_RETURN_IF_ERROR(input.status());
  ABSL_RETURN_IF_ERROR(WithContext(handler.status(), json.name()));
  if (!result.IsError()) return absl::OkStatus();
  return DataLoss(json.name(), ": bad JSON at byte ", result.Offset(), ": ",
                  rapidjson::GetParseError_En(result.Code()));
}

}  // namespace headrace::coco
