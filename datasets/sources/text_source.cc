#include <memory>
#include <numeric>
#include <utility>

#include "headrace/core/digest.h"
#include "headrace/datasets/codecs/text/encoding.h"
#include "headrace/datasets/readers/fields/fields.h"
#include "headrace/datasets/sources/offsets.h"
#include "headrace/datasets/storage/bytes.h"

namespace headrace {
namespace {

FieldInfo TextField(bool is_list) {
  FieldInfo info;
  info.role = Role::kText;
  info.shape.assign(is_list ? 1 : 0, kVaries);
  return info;
}

class Texts final : public FieldSource {
 public:
  Texts(bool is_list, std::vector<std::string> texts,
        std::vector<int64_t> offsets)
      : FieldSource(TextField(is_list), std::ssize(offsets) - 1),
        texts_(std::move(texts)),
        offsets_(std::move(offsets)) {}

  absl::Status Read(int64_t index, const Tensor& /*file*/,
                    SampleSlot& slot) const override {
    for (int64_t i = offsets_[index]; i < offsets_[index + 1]; ++i)
      slot.AddText(texts_[i]);
    return absl::OkStatus();
  }

  uint64_t Fingerprint() const override {
    Digest digest;
    const int64_t count = std::ssize(texts_);
    for (int64_t i = 0; i < count; i += internal::FingerprintStride(count))
      digest.Add(texts_[i]);
    return digest.value();
  }

 private:
  const std::vector<std::string> texts_;
  const std::vector<int64_t> offsets_;
};

class TextFiles final : public FieldSource {
 public:
  explicit TextFiles(FileListPtr files)
      : FieldSource(TextField(/*is_list=*/false), std::move(files)) {}

  absl::Status Read(int64_t index, const Tensor& file,
                    SampleSlot& slot) const override {
    const absl::StatusOr<std::string> text = DecodeText(AsText(file));
    if (!text.ok()) return WithContext(text.status(), files()->Name(index));
    slot.AddText(*text);
    return absl::OkStatus();
  }
};

}  // namespace

FieldSourcePtr TextSource(std::vector<std::string> texts) {
  std::vector<int64_t> offsets(texts.size() + 1);
  std::iota(offsets.begin(), offsets.end(), 0);
  return std::make_shared<Texts>(/*is_list=*/false, std::move(texts),
                                 std::move(offsets));
}

absl::StatusOr<FieldSourcePtr> TextSource(std::vector<std::string> texts,
                                          std::vector<int64_t> offsets) {
  ABSL_RETURN_IF_ERROR(internal::CheckOffsets(offsets, std::ssize(texts)));
  return std::make_shared<Texts>(/*is_list=*/true, std::move(texts),
                                 std::move(offsets));
}

FieldSourcePtr TextSource(FileListPtr files) {
  return std::make_shared<TextFiles>(std::move(files));
}

}  // namespace headrace
