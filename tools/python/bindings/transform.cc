#include "headrace/datasets/transforms/transform.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <utility>
#include "headrace/datasets/transforms/preprocess.h"
#include "headrace/datasets/transforms/presets/pretrained.h"
#include "headrace/tools/python/bindings/arrays.h"
#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/values.h"
#include "headrace/tools/python/bindings/work.h"

namespace headrace::python {
namespace {

// Python has told the kinds apart: a path is a string, and a file's content is
// bytes.
ImageInput ToInput(nb::handle image, std::vector<nb::object>& sources) {
  if (nb::isinstance<nb::str>(image)) return ImagePath{ToPath(image)};
  if (nb::isinstance<nb::bytes>(image)) {
    const nb::bytes file(sources.emplace_back(nb::borrow(image)));
    return ImageBytes{{file.c_str(), file.size()}};
  }
  BorrowedTensor pixels = Borrow(image, "image");
  sources.push_back(std::move(pixels.source));
  if (const auto has_alpha = IsNumpy(image) ? std::nullopt : HasAlpha(image))
    return ImagePixels{std::move(pixels.tensor), *has_alpha};
  return std::move(pixels.tensor);
}

PreprocessOptions ToOptions(const nb::tuple& key, nb::handle dtype,
                            nb::handle channels_first,
                            const nb::dict& decoding) {
  return {decoding.size() == 0 ? ImageOptions()
                               : ToParams<ImageOptions>(decoding, "transform"),
          ToParam<std::optional<DType>>(dtype, "dtype"),
          ToLayout(channels_first), ToKey(key)};
}

nb::object Apply(const Transform& self, nb::handle image, const nb::tuple& key,
                 nb::handle dtype, nb::handle channels_first,
                 const nb::dict& decoding) {
  const PreprocessOptions options =
      ToOptions(key, dtype, channels_first, decoding);
  std::vector<nb::object> sources;
  const ImageInput input = ToInput(image, sources);
  return ToNumpy(
      Unwrap(WithoutGil([&] { return Preprocess(self, input, options); })));
}

// The data, the sizes, and the message of each input that failed, by its
// position. `prepare` makes of each image what ToInput() takes.
nb::tuple ApplyToMany(const Transform& self, const nb::list& images,
                      nb::handle prepare, const nb::tuple& key,
                      nb::handle dtype, nb::handle channels_first,
                      const nb::dict& decoding, nb::handle out, bool pad,
                      bool tolerates) {
  const PreprocessOptions options =
      ToOptions(key, dtype, channels_first, decoding);
  std::vector<nb::object> sources;
  std::vector<ImageInput> inputs;
  for (const nb::handle image : images) {
    try {
      inputs.push_back(ToInput(prepare(image), sources));
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_Exception)) throw;
      inputs.emplace_back(Carrying(error));
    }
  }
  BatchOptions wanted = {.pad = pad, .tolerate_failures = tolerates};
  if (!out.is_none()) {
    BorrowedTensor memory = BorrowOutput(out, "out");
    sources.push_back(std::move(memory.source));
    wanted.out = std::move(memory.tensor);
  }
  const PreprocessedBatch batch = Unwrap(WithoutGil(
      [&] { return PreprocessBatch(self, inputs, options, wanted); }));
  nb::dict failures;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!batch.statuses[i].ok())
      failures[nb::int_(i)] = FromText(batch.statuses[i].message());
  }
  return nb::make_tuple(out.is_none() ? ToNumpy(batch.data) : nb::borrow(out),
                        ToNumpy(batch.sizes), failures);
}

Transform FromPretrained(nb::handle folder, const nb::dict& keywords,
                         nb::handle pillow, bool drops_alpha) {
  auto options = ToParams<PretrainedOptions>(keywords, "from_pretrained");
  options.pillow = ToParam<Arithmetic>(pillow, "pillow");
  options.drops_alpha = drops_alpha;
  const std::string path = ToPath(folder);
  return Unwrap(
      WithoutGil([&] { return TransformFromPretrained(path, options); }));
}

// A view of a user's image as [C,H,W].
nb::object ImagePlanes(nb::handle image, nb::handle channels_first) {
  const BorrowedTensor input = Borrow(image, "image");
  const SampleView view =
      Unwrap(internal::ImageView(input.tensor, ToLayout(channels_first)));
  return ToNumpy(view.AsTensor(), input.source);
}

}  // namespace

SampleKey ToKey(const nb::tuple& key) {
  return {.seed = ToParam<uint64_t>(key[0], "seed"),
          .epoch = ToParam<int64_t>(key[1], "epoch"),
          .index = ToParam<int64_t>(key[2], "index")};
}

std::optional<AxisOrder> ToLayout(nb::handle channels_first) {
  const auto first =
      ToParam<std::optional<bool>>(channels_first, "channels_first");
  if (!first) return std::nullopt;
  return *first ? AxisOrder::kChannelsFirst : AxisOrder::kChannelsLast;
}

void BindTransform(nb::module_& module) {
  nb::class_<Transform>(module, "Transform")
      .def("text",
           [](const Transform& self) { return FromText(self.ToString()); })
      .def("apply", Apply, nb::arg().none(), nb::arg(), nb::arg().none(),
           nb::arg().none(), nb::arg())
      .def("batch", ApplyToMany, nb::arg(), nb::arg(), nb::arg(),
           nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg().none(),
           nb::arg(), nb::arg())
      .def("draws", [](const Transform& self) { return self.draws(); })
      .def(
          "resolve",
          [](const Transform& self, nb::handle shape, const nb::tuple& key,
             nb::handle channels_first) {
            const std::string text = Unwrap(
                self.Resolve(ToParam<std::vector<int64_t>>(shape, "shape"),
                             ToKey(key), ToLayout(channels_first)));
            IssueWarnings();
            return FromText(text);
          },
          nb::arg(), nb::arg(), nb::arg().none());
  module.def("from_pretrained", FromPretrained);
  module.def("image_planes", ImagePlanes, nb::arg(), nb::arg().none());
  module.def(
      "parse_transform",
      [](nb::handle text) {
        const auto line = ToParam<std::string>(text, "transform");
        return Unwrap(WithoutGil([&] { return Transform::Parse(line); }));
      },
      nb::arg().none());
}

}  // namespace headrace::python
