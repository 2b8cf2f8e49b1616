#include "headrace/datasets/batch/model_inputs.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace headrace::internal {

namespace {

bool IsList(Fact fact) {
  return fact == Fact::kTileList || fact == Fact::kRowList ||
         fact == Fact::kColumnList;
}

bool Concatenates(Join join) {
  return join == Join::kConcatenate || join == Join::kConcatenateGroups;
}

bool FollowsPixels(Fact fact) {
  return fact == Fact::kPixelMask || fact == Fact::kPatchMask ||
         fact == Fact::kPositions;
}

Join JoinOf(Fact fact, Join pixels) {
  if (IsList(fact) || fact == Fact::kTileMask || fact == Fact::kGridId)
    return Join::kStackGroups;
  return FollowsPixels(fact) ? pixels : Join::kStack;
}

// The numbers of a fact that is not a mask or a table.
Shape NumbersOf(Fact fact, const Emission& image) {
  const bool is_cut = image.count > 1;
  switch (fact) {
    case Fact::kSize:
      return {image.size[0], image.size[1]};
    case Fact::kOriginalSize:
      return {image.original_size[0], image.original_size[1]};
    case Fact::kGrid:
      return {image.rows, image.columns};
    case Fact::kGridThw:
      return {1, image.rows, image.columns};
    case Fact::kCrops:
      return {image.count - 1};
    case Fact::kTokens:
      return {image.count / (image.pool * image.pool)};
    case Fact::kMerge:
      return {image.merge};
    case Fact::kGridId:
      return {image.grid_id};
    case Fact::kRowList:
      return {is_cut ? image.rows : 0};
    case Fact::kColumnList:
      return {is_cut ? image.columns : 0};
    default:
      return {image.count};
  }
}

Shape ShapeOf(Fact fact, const Emission& image) {
  Shape shape = image.shape;
  if (fact == Fact::kPixelMask) {
    shape.erase(shape.end() - 3);
    return shape;
  }
  if (fact == Fact::kPatchMask || fact == Fact::kTileMask) return {shape[0]};
  if (fact == Fact::kPositions) return {shape[0], 2};
  const int64_t count = std::ssize(NumbersOf(fact, image));
  return count == 1 ? Shape() : Shape{count};
}

Tensor Corner(Tensor tensor, const Shape& shape) {
  for (int axis = 0; axis < tensor.rank(); ++axis)
    tensor = tensor.Slice(axis, 0, shape[axis]);
  return tensor;
}

template <class T>
T* DataOf(const Tensor& place) {
  return reinterpret_cast<T*>(place.mutable_data());
}

void WritePixelMask(const Tensor& place, const Emission& image) {
  if (place.rank() > 2) {
    for (int64_t tile = 0; tile < place.shape()[0]; ++tile)
      WritePixelMask(place.Row(tile), tile < image.count ? image : Emission());
    return;
  }
  for (int64_t y = 0; y < place.shape()[0]; ++y) {
    int64_t* const row = DataOf<int64_t>(place) + y * place.strides()[0] / 8;
    const int64_t ones = y < image.content[0] ? image.content[1] : 0;
    std::fill(std::fill_n(row, ones, 1), row + place.shape()[1], 0);
  }
}

template <class T>
void WriteOnes(const Tensor& place, int64_t ones) {
  ones = std::min(ones, place.size());
  std::fill_n(std::fill_n(DataOf<T>(place), ones, 1), place.size() - ones, 0);
}

void Write(Fact fact, const Emission& image, const Tensor& place) {
  if (fact == Fact::kPixelMask) return WritePixelMask(place, image);
  if (fact == Fact::kPatchMask) return WriteOnes<int32_t>(place, image.count);
  if (fact == Fact::kTileMask) return WriteOnes<int64_t>(place, image.count);
  auto* out = DataOf<int64_t>(place);
  if (fact != Fact::kPositions) {
    std::ranges::copy(NumbersOf(fact, image), out);
    return;
  }
  for (int64_t i = 0; i < place.shape()[0]; ++i) {
    *out++ = i < image.count ? i % image.columns : -1;
    *out++ = i < image.count ? i / image.columns : -1;
  }
}

absl::StatusOr<Tensor> TensorFor(const ModelInput& input,
                                 absl::Span<std::byte> memory) {
  if (memory.data() == nullptr)
    return Tensor::Allocate(input.dtype, input.shape);
  ABSL_ASSIGN_OR_RETURN(Tensor tensor,
                        Tensor::Wrap(memory.data(), input.dtype, input.shape));
  if (std::cmp_greater(tensor.byte_size(), memory.size()))
    return InvalidArgument(input.name, " needs ", tensor.byte_size(),
                           " bytes, but the memory for it has ", memory.size());
  if (reinterpret_cast<uintptr_t>(memory.data()) % tensor.element_size() != 0)
    return InvalidArgument("the memory for ", input.name,
                           " is not aligned for ", NameOf(input.dtype));
  return tensor;
}

}  // namespace

absl::StatusOr<InputJoiner> InputJoiner::Create(const Emitter& emitter,
                                                std::vector<Emission> images,
                                                std::vector<int64_t> groups) {
  InputJoiner joiner;
  joiner.emitter_ = &emitter;
  joiner.images_ = std::move(images);
  joiner.groups_ = std::move(groups);
  const DType dtype = joiner.images_[0].dtype;
  Parts pixels = {emitter.outputs().join};
  for (const Emission& image : joiner.images_) {
    if (image.dtype != dtype)
      return InvalidArgument("images of ", NameOf(dtype), " and of ",
                             NameOf(image.dtype), " cannot be joined");
    pixels.shapes.push_back(image.shape);
  }
  ABSL_RETURN_IF_ERROR(joiner.Add("pixel_values", dtype, std::move(pixels)));
  for (const auto& [name, fact] : emitter.outputs().keys) {
    Parts parts = {JoinOf(fact, emitter.outputs().join)};
    if (fact == Fact::kGroupSize) {
      parts.shapes.resize(joiner.groups_.size());
    } else {
      for (const Emission& image : joiner.images_)
        parts.shapes.push_back(ShapeOf(fact, image));
    }
    ABSL_RETURN_IF_ERROR(joiner.Add(
        name, fact == Fact::kPatchMask ? DType::kInt32 : DType::kInt64,
        std::move(parts)));
    if (IsList(fact)) joiner.inputs_.back().lengths = joiner.groups_;
  }
  return joiner;
}

absl::Status InputJoiner::Add(std::string name, DType dtype, Parts parts) {
  const Join join = parts.join;
  Shape shape = parts.shapes[0];
  const size_t rank = shape.size();
  for (const Shape& own : parts.shapes) {
    for (size_t axis = 0; axis < rank; ++axis) {
      // Padding adds pixels or tiles, and never channels.
      const bool may_differ = join == Join::kPad
                                  ? axis + 3 != rank
                                  : axis == 0 && join != Join::kStack;
      if (own[axis] != parts.shapes[0][axis] && !may_differ)
        return InvalidArgument(name, ": results of ",
                               FormatShape(parts.shapes[0]), " and of ",
                               FormatShape(own), " cannot be joined");
      shape[axis] = std::max(shape[axis], own[axis]);
    }
  }
  if (Concatenates(join)) {
    const std::vector<int64_t> whole = {std::ssize(parts.shapes)};
    auto own = parts.shapes.begin();
    for (const int64_t count : join == Join::kConcatenate ? whole : groups_) {
      int64_t length = 0;
      for (int64_t i = 0; i < count; ++i) length += (*own++)[0];
      shape[0] = std::max(shape[0], length);
    }
  } else {
    shape.insert(shape.begin(), join == Join::kStackGroups
                                    ? std::ranges::max(groups_)
                                    : std::ssize(parts.shapes));
  }
  if (IsGrouped(join)) shape.insert(shape.begin(), std::ssize(groups_));
  inputs_.push_back({std::move(name), dtype, std::move(shape)});
  parts_.push_back(std::move(parts));
  return absl::OkStatus();
}

// Returns the place of each part, and zeroes what lies between them.
absl::StatusOr<std::vector<Tensor>> InputJoiner::AllocateInput(
    size_t input, absl::Span<std::byte> memory) {
  const auto& [join, shapes] = parts_[input];
  Tensor& all = inputs_[input].tensor;
  ABSL_ASSIGN_OR_RETURN(all, TensorFor(inputs_[input], memory));
  const bool is_grouped = IsGrouped(join), concatenates = Concatenates(join);
  std::vector<Tensor> places;
  int64_t covered = 0;
  for (size_t group = 0; group < (is_grouped ? groups_.size() : 1); ++group) {
    const Tensor whole =
        is_grouped ? all.Row(static_cast<int64_t>(group)) : all;
    const int64_t count = is_grouped ? groups_[group] : std::ssize(shapes);
    for (int64_t i = 0, first = 0; i < count; ++i) {
      const Shape& shape = shapes[places.size()];
      places.push_back(concatenates ? whole.Slice(0, first, shape[0])
                                    : Corner(whole.Row(i), shape));
      if (concatenates) first += shape[0];
      covered += places.back().size();
      if (emitter_->cuts() && !places.back().is_contiguous())
        return InvalidArgument(
            "tiles or patches of unequal size cannot be padded");
    }
  }
  if (covered < all.size()) std::memset(all.mutable_data(), 0, all.byte_size());
  return places;
}

absl::Status InputJoiner::Allocate(absl::Span<std::byte> pixel_memory) {
  ABSL_ASSIGN_OR_RETURN(places_, AllocateInput(0, pixel_memory));
  return WriteFacts(/*only_small=*/false);
}

absl::Status InputJoiner::WriteFacts(bool only_small) {
  for (size_t input = 1; input < inputs_.size(); ++input) {
    const Fact fact = emitter_->outputs().keys[input - 1].second;
    if (only_small && FollowsPixels(fact)) continue;
    ABSL_ASSIGN_OR_RETURN(const std::vector<Tensor> places,
                          AllocateInput(input));
    const Tensor& all = inputs_[input].tensor;
    if (fact == Fact::kGroupSize) {
      std::ranges::copy(groups_, DataOf<int64_t>(all));
      continue;
    }
    for (size_t i = 0; i < places.size(); ++i)
      Write(fact, images_[i], places[i]);
    // An image that a small group lacks counts as one tile.
    for (int64_t at = 0; fact == Fact::kTileMask && at < all.size();
         at += all.shape().back())
      DataOf<int64_t>(all)[at] = 1;
  }
  return absl::OkStatus();
}

}  // namespace headrace::internal
