#include "headrace/datasets/transforms/transform.h"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "headrace/datasets/transforms/preprocess.h"
#include "headrace/datasets/transforms/presets/pretrained.h"
#include "headrace/datasets/transforms/process.h"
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

// `images` is a dataset of one field, or a list, of each of whose items
// `prepare` makes what ToInput() takes.
std::vector<ImageInput> ToInputs(nb::handle images, nb::handle prepare,
                                 std::vector<nb::object>& sources) {
  std::vector<ImageInput> inputs;
  if (nb::isinstance<DatasetHandle>(images)) {
    const Dataset& dataset = *nb::cast<const DatasetHandle&>(images).dataset;
    for (int64_t i = 0; i < dataset.size(); ++i)
      inputs.emplace_back(ImageSample{&dataset, i});
    return inputs;
  }
  for (const nb::handle image : nb::cast<nb::list>(images)) {
    try {
      inputs.push_back(ToInput(prepare(image), sources));
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_Exception)) throw;
      inputs.emplace_back(Carrying(error));
    }
  }
  return inputs;
}

// The message of each input that failed, by its position.
nb::dict FailuresOf(const std::vector<absl::Status>& statuses) {
  nb::dict failures;
  for (size_t i = 0; i < statuses.size(); ++i) {
    if (!statuses[i].ok())
      failures[nb::int_(i)] = FromText(statuses[i].message());
  }
  return failures;
}

// The data, the sizes, and the failures.
nb::tuple ApplyToMany(const Transform& self, nb::handle images,
                      nb::handle prepare, const nb::tuple& key,
                      nb::handle dtype, nb::handle channels_first,
                      const nb::dict& decoding, nb::handle out, bool pad,
                      bool tolerates) {
  const PreprocessOptions options =
      ToOptions(key, dtype, channels_first, decoding);
  std::vector<nb::object> sources;
  const std::vector<ImageInput> inputs = ToInputs(images, prepare, sources);
  BatchOptions wanted = {.pad = pad, .tolerate_failures = tolerates};
  if (!out.is_none()) {
    BorrowedTensor memory = BorrowOutput(out, "out");
    sources.push_back(std::move(memory.source));
    wanted.out = std::move(memory.tensor);
  }
  const PreprocessedBatch batch = Unwrap(WithoutGil(
      [&] { return PreprocessBatch(self, inputs, options, wanted); }));
  return nb::make_tuple(out.is_none() ? ToNumpy(batch.data) : nb::borrow(out),
                        ToNumpy(batch.sizes), FailuresOf(batch.statuses));
}

// The outputs by name, and the failures.
nb::tuple ProcessMany(const Transform& self, nb::handle images,
                      nb::handle prepare, const nb::tuple& key,
                      nb::handle dtype, nb::handle channels_first,
                      const nb::dict& decoding, nb::handle groups,
                      bool tolerates, bool to_torch) {
  const PreprocessOptions options =
      ToOptions(key, dtype, channels_first, decoding);
  std::vector<nb::object> sources;
  const std::vector<ImageInput> inputs = ToInputs(images, prepare, sources);
  ProcessOptions how = {.tolerate_failures = tolerates};
  for (const nb::handle count : groups)
    how.groups.push_back(nb::cast<int64_t>(count));
  const ModelInputs made =
      Unwrap(WithoutGil([&] { return Process(self, inputs, options, how); }));
  nb::dict outputs;
  for (const ModelInput& output : made.outputs) {
    nb::list lists;
    for (int64_t i = 0; i < std::ssize(output.lengths); ++i) {
      const Tensor row =
          output.tensor.Slice(0, i, 1).Slice(1, 0, output.lengths[i]);
      lists.append(ToNumpy(row).attr("tolist")()[0]);
    }
    outputs[FromText(output.name)] = !output.lengths.empty() ? nb::object(lists)
                                     : to_torch
                                         ? TorchConverter()(output.tensor)
                                         : ToNumpy(output.tensor);
  }
  return nb::make_tuple(outputs, FailuresOf(made.statuses));
}

nb::dict ShapesOf(const Transform& self, nb::handle height, nb::handle width) {
  nb::dict shapes;
  const ModelInputs made =
      Unwrap(ProcessShapes(self, ToParam<int64_t>(height, "height"),
                           ToParam<int64_t>(width, "width")));
  for (const ModelInput& output : made.outputs) {
    nb::list lengths;
    for (const int64_t length : output.shape) lengths.append(length);
    shapes[FromText(output.name)] = nb::tuple(lengths);
  }
  return shapes;
}

// `installed` has the arithmetic of Pillow, whether transformers drops alpha,
// and the two members of PyTorch's TorchVariant.
PretrainedOptions ToPretrainedOptions(const nb::dict& keywords,
                                      const nb::tuple& installed) {
  auto options = ToParams<PretrainedOptions>(keywords, "from_pretrained");
  options.pillow = ToParam<Arithmetic>(installed[0], "pillow");
  options.drops_alpha = nb::cast<bool>(installed[1]);
  options.torch = {nb::cast<bool>(installed[2]), nb::cast<bool>(installed[3])};
  return options;
}

Transform FromPretrained(nb::handle folder, const nb::dict& keywords,
                         const nb::tuple& installed) {
  const PretrainedOptions options = ToPretrainedOptions(keywords, installed);
  const std::string path = ToPath(folder);
  return Unwrap(
      WithoutGil([&] { return TransformFromPretrained(path, options); }));
}

Transform FromConfig(nb::handle json, const nb::dict& keywords,
                     const nb::tuple& installed) {
  return Unwrap(TransformFromConfig(ToText(json),
                                    ToPretrainedOptions(keywords, installed)));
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
      .def("process", ProcessMany, nb::arg(), nb::arg(), nb::arg(),
           nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg())
      .def("shapes", ShapesOf, nb::arg().none(), nb::arg().none())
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
  module.def("from_config", FromConfig);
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
