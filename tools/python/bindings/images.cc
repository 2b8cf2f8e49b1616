#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "headrace/datasets/codecs/image/external_decoder.h"
#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/readers/fields/fields.h"
#include "headrace/datasets/readers/photos/photos.h"
#include "headrace/datasets/sources/image_field.h"
#include "headrace/datasets/storage/bytes.h"
#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/storage.h"
#include "headrace/datasets/storage/url.h"
#include "headrace/kernels/transpose/copy.h"
#include "headrace/tools/python/bindings/arrays.h"
#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/callback.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/values.h"
#include "headrace/tools/python/bindings/work.h"

namespace headrace::python {
namespace {

nb::object DecodeBytes(const nb::bytes& file, const nb::dict& keywords) {
  const auto options = ToParams<ImageOptions>(keywords, "decode_image");
  const std::string_view bytes(file.c_str(), file.size());
  const absl::StatusOr<Tensor> image =
      WithoutGil([&] { return DecodeImage(bytes, options); });
  Check(WithContext(image.status(), "decode_image"));
  return ToNumpy(*image);
}

nb::object DecodeFile(nb::handle path, const nb::dict& keywords) {
  const auto options = ToParams<ImageOptions>(keywords, "decode_image");
  const std::string location = ToPath(path);
  const Tensor file =
      Unwrap(WithoutGil([&] { return internal::ReadFileOrUrl(location); }));
  const absl::StatusOr<Tensor> image =
      WithoutGil([&] { return DecodeImage(AsText(file), options); });
  Check(WithContext(image.status(), Printable(Redacted(location))));
  return ToNumpy(*image);
}

DatasetHandle FromFiles(const nb::list& paths, nb::handle labels,
                        const nb::dict& keywords, bool checks_every_depth) {
  auto options = ToParams<PhotoOptions>(keywords, "ImageFiles");
  options.checks_every_depth = checks_every_depth;
  std::vector<std::string> locations;
  for (const nb::handle path : paths) locations.push_back(ToPath(path));
  std::optional<Tensor> targets;
  if (!labels.is_none()) targets = ToTensor(labels, "labels");
  return {
      Unwrap(OnOwnThread([locations = std::move(locations), targets, options] {
        return OpenImageFiles(locations, targets, options);
      }))};
}

// The dtype and the channels of a dataset whose first image has this path or
// these bytes.
nb::tuple FieldOfFiles(nb::handle first, const nb::dict& keywords) {
  const auto options = ToParams<ImageOptions>(keywords, "FromPython");
  const bool is_path = nb::isinstance<nb::str>(first);
  const FileListPtr files =
      Unwrap(is_path ? FilesAt({ToPath(first)})
                     : FilesInMemory({ToTensor(first, "the image")}));
  const FieldInfo field = Unwrap(
      WithoutGil([&] { return internal::FieldOfImages(options, *files); }));
  return nb::make_tuple(FromText(NameOf(field.dtype)), field.shape[0]);
}

absl::Status Damaged(nb::handle cause) {
  return DataLoss(Printable(ToText(cause)));
}

// headrace/_pillow.py has the two functions.
void RegisterPillow(nb::handle read_header, nb::handle decode) {
  using Header = ExternalDecoder::Header;
  ExternalDecoder pillow = {"pillow"};
  pillow.read_header =
      [function = Callback(read_header)](
          std::string_view file) -> absl::StatusOr<std::optional<Header>> {
    std::optional<Header> header;
    ABSL_RETURN_IF_ERROR(function.Call(
        [&] { return nb::make_tuple(nb::bytes(file.data(), file.size())); },
        [&](nb::handle result) -> absl::Status {
          if (result.is_none()) return absl::OkStatus();
          if (nb::isinstance<nb::str>(result)) return Damaged(result);
          const auto item = [&](int i) { return nb::object(result[i]); };
          ABSL_ASSIGN_OR_RETURN(
              const SampleSpec stored,
              SampleSpec::Of(ToParam<DType>(item(0), "dtype"),
                             ToParam<std::vector<int64_t>>(item(1), "shape")));
          header = {stored, nb::cast<bool>(item(2)), nb::cast<bool>(item(3)),
                    nb::cast<int>(item(4))};
          return absl::OkStatus();
        }));
    return header;
  };
  pillow.decode = [function = Callback(decode)](
                      std::string_view file,
                      ExternalDecoder::Bands bands) -> absl::StatusOr<Tensor> {
    Tensor pixels;
    ABSL_RETURN_IF_ERROR(function.Call(
        [&] {
          return nb::make_tuple(nb::bytes(file.data(), file.size()),
                                static_cast<int>(bands));
        },
        [&](nb::handle result) -> absl::Status {
          if (nb::isinstance<nb::str>(result)) return Damaged(result);
          // A loader's thread could not free Python's array, so it takes a
          // copy.
          const BorrowedTensor array = Borrow(result, "the image");
          ABSL_ASSIGN_OR_RETURN(pixels, Tensor::Allocate(array.tensor.dtype(),
                                                         array.tensor.shape()));
          CopyToRowMajor(array.tensor, pixels.mutable_data());
          return absl::OkStatus();
        }));
    return pixels;
  };
  // This fails only if the package is imported afresh, and the first still
  // serves.
  RegisterImageDecoder(std::move(pillow)).IgnoreError();
}

}  // namespace

std::optional<bool> HasAlpha(nb::handle image) {
  const nb::object attribute = nb::getattr(image, "mode", nb::none());
  if (!nb::isinstance<nb::str>(attribute)) return std::nullopt;
  const std::string mode = ToText(attribute);
  // La and RGBa are weighted by their alpha already.
  return mode == "LA" || mode == "RGBA";
}

void BindImages(nb::module_& module) {
  module.def("register_pillow", RegisterPillow);
  module.def("field_of_files", FieldOfFiles);
  module.def("decode_bytes", DecodeBytes);
  module.def("decode_file", DecodeFile, nb::arg().none(), nb::arg());
  module.def("image_files", FromFiles, nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg("checks_every_depth") = false);
  module.def("describe_images", [] {
    return nb::make_tuple(
        Declaration("decode_image", "", DescribeParams<ImageOptions>()),
        Declaration("ImageFiles", "", DescribeParams<PhotoOptions>()));
  });
}

}  // namespace headrace::python
