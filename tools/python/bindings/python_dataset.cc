// Datasets whose samples come from a Python object:
// `headrace.datasets.FromPython`.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "headrace/core/digest.h"
#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/sources/mask_file.h"
#include "headrace/datasets/storage/bytes.h"
#include "headrace/datasets/storage/storage.h"
#include "headrace/datasets/storage/url.h"
#include "headrace/tools/python/bindings/arrays.h"
#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/callback.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/values.h"

namespace headrace::python {
namespace {

// Whether the samples are pairs whose second item is a plain label.
bool IsLabelledPair(const DatasetInfo& info) {
  return info.is_pair && info.fields.back().role == Role::kArray;
}

class PythonDataset final : public Dataset {
 public:
  // `read(index)` gives a list with an entry for each field: an array, a list
  // of strings, a file's bytes, or its path as a string.
  PythonDataset(DatasetInfo info, nb::handle read,
                std::vector<internal::MaskConverter> masks,
                const ImageOptions& images)
      : Dataset(std::move(info)),
        read_(read),
        masks_(std::move(masks)),
        images_(images) {}

  absl::Status Read(int64_t index, SampleSlot& slot) const override {
    std::vector<File> files;
    ABSL_RETURN_IF_ERROR(WithContext(
        read_.Call(
            [index] { return nb::make_tuple(index); },
            [&](nb::handle values) { return Take(values, slot, files); }),
        SampleName(index)));
    // The files are opened without the GIL.
    for (File& file : files) ABSL_RETURN_IF_ERROR(Open(index, file, slot));
    return absl::OkStatus();
  }

  // The digest covers only names, since reading the labels would cost an epoch.
  uint64_t Fingerprint() const override {
    Digest digest;
    for (size_t i = 0; i < (IsLabelledPair(info()) ? 1 : fields_.size()); ++i)
      digest.Add(fields_[i].name);
    return digest.value();
  }

 private:
  struct File {
    size_t field;
    std::string path;
    Tensor bytes;  // In scratch memory.
  };

  static absl::StatusOr<Tensor> Keep(std::string_view bytes, Scratch& scratch) {
    ABSL_ASSIGN_OR_RETURN(std::byte * copy,
                          scratch.Allocate(std::ssize(bytes)));
    bytes.copy(reinterpret_cast<char*>(copy), bytes.size());
    return Tensor::Wrap(copy, DType::kUInt8, {std::ssize(bytes)});
  }

  absl::Status Take(nb::handle values, SampleSlot& slot,
                    std::vector<File>& files) const {
    for (size_t i = 0; i < fields_.size(); ++i) {
      const nb::object value = values[i];
      if (fields_[i].role == Role::kText) {
        for (const nb::handle text : value) slot.field(i).AddText(ToText(text));
      } else if (nb::isinstance<nb::str>(value)) {
        files.push_back({i, ToPath(value)});
      } else if (nb::isinstance<nb::bytes>(value)) {
        const nb::bytes bytes(value);
        ABSL_ASSIGN_OR_RETURN(
            Tensor kept, Keep({bytes.c_str(), bytes.size()}, slot.scratch()));
        files.push_back({i, "", std::move(kept)});
      } else {
        ABSL_ASSIGN_OR_RETURN(SampleView view,
                              CopyToScratch(value, slot.scratch()));
        if (view.spec.rank == 3 && view.spec.channels() % 2 == 0)
          view.has_alpha = HasAlpha(value);
        slot.field(i).Show(view);
      }
    }
    const SampleSpec& label = slot.entries()[fields_.size() - 1].view.spec;
    if (!IsLabelledPair(info()) || label.shape() == Dims(fields_.back().shape))
      return absl::OkStatus();
    return DataLoss("its label is ", Describe(label.dtype, label.shape()),
                    ", but the first sample's is ",
                    Describe(fields_.back().dtype, fields_.back().shape));
  }

  absl::Status Open(int64_t index, File& file, SampleSlot& slot) const {
    if (!file.path.empty()) {
      ABSL_ASSIGN_OR_RETURN(const Tensor content,
                            internal::ReadFileOrUrl(file.path));
      ABSL_ASSIGN_OR_RETURN(file.bytes, Keep(AsText(content), slot.scratch()));
    }
    std::string name =
        file.path.empty() ? SampleName(index) : Printable(Redacted(file.path));
    if (fields_[file.field].role == Role::kMask) {
      return internal::OpenMaskFile(file.bytes, masks_[file.field],
                                    ImageOptions().max_pixels, std::move(name),
                                    slot.field(file.field));
    }
    ABSL_ASSIGN_OR_RETURN(
        EncodedImage image,
        OpenImage(AsText(file.bytes), images_, std::move(name)));
    slot.field(file.field).Defer(image.spec, std::move(image.pixels));
    return absl::OkStatus();
  }

  const std::vector<FieldInfo>& fields_ = info().fields;
  const Callback read_;
  const std::vector<internal::MaskConverter> masks_;  // One for each field.
  const ImageOptions images_;
};

// From (name, role, dtype, shape, fill, format), with -1 for an axis that
// varies.
FieldInfo ToField(nb::handle described) {
  const auto item = [&](size_t i) { return nb::object(described[i]); };
  const auto shape = ToParam<std::vector<int64_t>>(item(3), "shape");
  return {ToText(item(0)),
          ToParam<Role>(item(1), "role"),
          ToParam<DType>(item(2), "dtype"),
          Shape(shape.begin(), shape.end()),
          ToParam<double>(item(4), "fill"),
          ToParam<BoxFormat>(item(5), "format")};
}

DatasetHandle Make(nb::handle read, int64_t size, const nb::list& described,
                   bool is_pair, nb::handle classes, nb::handle dtype,
                   const nb::dict& image_options,
                   const nb::dict& mask_options) {
  DatasetInfo info = {
      .kind = "python",
      .size = size,
      .dtype = ToParam<std::optional<DType>>(dtype, "dtype"),
      .classes = ToParam<std::vector<std::string>>(classes, "classes"),
      .is_pair = is_pair};
  std::vector<FieldInfo>& fields = info.fields;
  std::vector<internal::MaskConverter> masks;
  for (const nb::handle field : described) {
    fields.push_back(ToField(field));
    masks.push_back(Unwrap(internal::MaskConverter::Create(
        ToParams<MaskOptions>(mask_options, "FromPython"),
        fields.back().dtype)));
  }
  Check(CheckFields(fields));
  if (IsLabelledPair(info) && fields[0].role != Role::kText) info.primary = 0;
  return {std::make_shared<PythonDataset>(
      std::move(info), read, std::move(masks),
      ToParams<ImageOptions>(image_options, "FromPython"))};
}

}  // namespace

void BindPythonDataset(nb::module_& module) {
  module.def("python_dataset", Make, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
}

}  // namespace headrace::python
