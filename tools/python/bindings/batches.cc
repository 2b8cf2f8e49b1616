#include "headrace/tools/python/bindings/batches.h"

#include "headrace/tools/python/bindings/values.h"

namespace headrace::python {

namespace {

// The names of the fields, those of the images, and that of the label.
nb::tuple LayoutOf(const Batch& batch) {
  nb::list names, images;
  for (const BatchField& field : batch.fields) {
    names.append(FromText(field.info.name));
    if (field.info.role == Role::kImage)
      images.append(FromText(field.info.name));
  }
  return nb::make_tuple(
      nb::tuple(names), nb::tuple(images),
      batch.label ? nb::object(names[*batch.label]) : nb::none());
}

}  // namespace

BatchConverter::BatchConverter(const Dataset& dataset,
                               const LoaderOptions& options, bool to_torch)
    : is_pair_(dataset.info().is_pair && !options.views &&
               dataset.info().fields.back().role == Role::kArray),
      has_sizes_(!is_pair_ || options.collate != Collate::kStack) {
  if (to_torch) torch_.emplace();
}

nb::tuple BatchConverter::operator()(const Batch& batch) {
  if (!layout_.is_valid()) {
    is_pair_ &= !batch.has_model_inputs;
    has_sizes_ |= batch.has_model_inputs;
    layout_ = is_pair_ ? nb::none() : nb::object(LayoutOf(batch));
  }
  nb::list fields;
  for (const BatchField& field : batch.fields) fields.append(Convert(field));
  const auto if_any = [this](const Tensor& sizes) {
    return sizes.size() == 0 ? nb::none() : Convert(sizes);
  };
  const nb::object indices = Convert(batch.indices),
                   valid = Convert(batch.valid);
  return nb::make_tuple(
      fields,
      has_sizes_ ? nb::make_tuple(indices, valid, if_any(batch.sizes),
                                  if_any(batch.original_sizes))
                 : nb::make_tuple(indices, valid),
      layout_);
}

nb::object BatchConverter::Convert(const Tensor& tensor) const {
  return torch_ ? (*torch_)(tensor) : ToNumpy(tensor);
}

nb::object BatchConverter::Convert(const BatchField& field) const {
  if (!field.is_list()) return Convert(field.values);
  nb::list rows;
  for (int64_t row = 0; row + 1 < std::ssize(field.offsets); ++row) {
    const int64_t first = field.offsets[row];
    if (field.info.role != Role::kText) {
      rows.append(Convert(field.Row(row)));
    } else if (field.info.shape.empty()) {
      rows.append(FromText(field.texts[first]));
    } else {
      rows.append(
          FromTexts(absl::MakeSpan(field.texts)
                        .subspan(first, field.offsets[row + 1] - first)));
    }
  }
  return rows;
}

nb::dict FromStats(const LoaderStats& stats) {
  nb::list bad_samples;
  for (const BadSample& sample : stats.bad_samples)
    bad_samples.append(nb::make_tuple(sample.index, FromText(sample.message)));
  nb::dict result;
  result["batches"] = stats.batches;
  result["samples"] = stats.samples;
  result["threads"] = stats.threads;
  result["read_seconds"] = stats.read_seconds;
  result["decode_seconds"] = stats.decode_seconds;
  result["transform_seconds"] = stats.transform_seconds;
  result["python_seconds"] = stats.python_seconds;
  result["wait_seconds"] = stats.wait_seconds;
  result["consumer_seconds"] = stats.consumer_seconds;
  result["limited_by"] = FromText(stats.limited_by);
  result["bad_samples"] = bad_samples;
  return result;
}

}  // namespace headrace::python
