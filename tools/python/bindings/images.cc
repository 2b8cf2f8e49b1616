#include <string>
#include <string_view>
#include <vector>

#include <optional>
#include <utility>
#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/readers/photos/photos.h"
#include "headrace/datasets/storage/bytes.h"
#include "headrace/datasets/storage/file.h"
#include "headrace/tools/python/bindings/arrays.h"
#include "headrace/tools/python/bindings/bindings.h"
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
  const Tensor file = Unwrap(WithoutGil([&] { return ReadFile(location); }));
  const absl::StatusOr<Tensor> image =
      WithoutGil([&] { return DecodeImage(AsText(file), options); });
  Check(WithContext(image.status(), Printable(location)));
  return ToNumpy(*image);
}

DatasetHandle FromFiles(const nb::list& paths, nb::handle labels,
                        const nb::dict& keywords) {
  const auto options = ToParams<PhotoOptions>(keywords, "ImageFiles");
  std::vector<std::string> locations;
  for (const nb::handle path : paths) locations.push_back(ToPath(path));
  std::optional<Tensor> targets;
  if (!labels.is_none()) targets = ToTensor(labels, "labels");
  return {
      Unwrap(Abandonably([locations = std::move(locations), targets, options] {
        return targets ? OpenImageFiles(locations, *targets, options)
                       : OpenUnlabelledImages(locations, options);
      }))};
}

}  // namespace

void BindImages(nb::module_& module) {
  module.def("decode_bytes", DecodeBytes);
  module.def("decode_file", DecodeFile, nb::arg().none(), nb::arg());
  module.def("image_files", FromFiles, nb::arg(), nb::arg().none(), nb::arg());
  module.def("describe_images", [] {
    return nb::make_tuple(
        Declaration("decode_image", "", DescribeParams<ImageOptions>()),
        Declaration("ImageFiles", "", DescribeParams<PhotoOptions>()));
  });
}

}  // namespace headrace::python
