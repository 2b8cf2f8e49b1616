#include "headrace/tools/python/bindings/arrays.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <utility>

#include "dlpack/dlpack.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/gil.h"
#include "headrace/tools/python/bindings/numpy_abi.h"

namespace headrace::python {
namespace {

using numpy::api;

// NumPy's type numbers. If a dtype has several, results get the first.
constexpr auto kTypeNumbers = std::to_array<std::pair<int, DType>>({
    {11, DType::kFloat32},
    {12, DType::kFloat64},
    {2, DType::kUInt8},
    {7, DType::kInt64},
    {0, DType::kBool},
    {1, DType::kInt8},
    {3, DType::kInt16},
    {4, DType::kUInt16},
    {5, DType::kInt32},
    {6, DType::kUInt32},
    {8, DType::kUInt64},
    {9, DType::kInt64},
    {10, DType::kUInt64},
    {14, DType::kComplex64},
    {15, DType::kComplex128},
    {23, DType::kFloat16},
});
constexpr int kFirstUserType = 256;

bool IsInstance(nb::handle object, PyTypeObject* type) {
  return PyObject_TypeCheck(object.ptr(), type);
}

const numpy::Array& AsArray(nb::handle array) {
  return *reinterpret_cast<const numpy::Array*>(array.ptr());
}

// headrace runs on little-endian machines only.
bool IsSwapped(const numpy::Descr& descr) { return descr.byte_order == '>'; }

nb::object DescrOf(DType dtype) {
  for (const auto& [number, known] : kTypeNumbers) {
    if (known == dtype) return Own(api.descr_from_type(number));
  }
  const nb::object ml_dtypes = nb::steal(PyImport_ImportModule("ml_dtypes"));
  if (!ml_dtypes.is_valid()) {
    nb::python_error cause;
    nb::raise_from(cause, PyExc_ImportError,
                   "a NumPy array of bfloat16 needs the ml_dtypes package; "
                   "PyTorch tensors (framework=\"torch\", or out=) do not");
  }
  return nb::handle(reinterpret_cast<PyObject*>(api.descr_type))(
      ml_dtypes.attr("bfloat16"));
}

Tensor Wrap(char* data, bool writable, DType dtype, Dims shape, Dims strides,
            std::shared_ptr<const void> owner = nullptr) {
  return Unwrap(
      writable ? Tensor::Wrap(data, dtype, shape, strides, std::move(owner))
               : Tensor::Wrap(static_cast<const char*>(data), dtype, shape,
                              strides, std::move(owner)));
}

BorrowedTensor FromNumpy(nb::object object, std::string_view name) {
  const numpy::Array& array = AsArray(object);
  const nb::handle descr = &array.descr->head;
  const std::optional<DType> dtype = DTypeOfDescr(descr);
  if (!dtype)
    RaiseArgumentError(absl::StrCat(name, ": an array of dtype ",
                                    nb::str(descr).c_str(),
                                    " is not supported"));
  const size_t rank = array.rank;
  return {std::move(object),
          Wrap(array.data, (array.flags & numpy::kWritable) != 0, *dtype,
               {array.shape, rank}, {array.strides, rank})};
}

std::optional<DType> DTypeOfDLPack(DLDataType type) {
  constexpr std::pair<int, DTypeKind> kKinds[] = {
      {kDLBool, DTypeKind::kBool},
      {kDLInt, DTypeKind::kSigned},
      {kDLUInt, DTypeKind::kUnsigned},
      {kDLFloat, DTypeKind::kFloat},
      {kDLComplex, DTypeKind::kComplex}};
  if (type.lanes != 1) return std::nullopt;
  if (type.code == kDLBfloat && type.bits == 16) return DType::kBFloat16;
  for (const auto& [code, kind] : kKinds) {
    for (const DTypeInfo& info : kDTypes) {
      if (code == type.code && info.kind == kind && info.size * 8 == type.bits)
        return info.value;
    }
  }
  return std::nullopt;
}

nb::object ExportDLPack(nb::handle object) {
  const nb::object method = object.attr("__dlpack__");
  try {
    return method(nb::arg("max_version") = nb::make_tuple(
                      DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
  }
  return method();
}

// The capsule is left unconsumed, so that its own destructor frees the tensor.
BorrowedTensor FromDLPack(nb::handle object, std::string_view name) {
  // A PyTorch view may be lazily negated, which DLPack cannot express.
  if (nb::hasattr(object, "is_neg") && nb::cast<bool>(object.attr("is_neg")()))
    RaiseArgumentError(
        absl::StrCat(name, ": call resolve_neg() on this tensor first"));
  nb::object capsule = ExportDLPack(object);
  const DLTensor* found = nullptr;
  bool writable = true;
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned")) {
    const auto* managed = static_cast<DLManagedTensorVersioned*>(
        PyCapsule_GetPointer(capsule.ptr(), "dltensor_versioned"));
    if (managed->version.major == DLPACK_MAJOR_VERSION) {
      found = &managed->dl_tensor;
      writable = (managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) == 0;
    }
  } else if (PyCapsule_IsValid(capsule.ptr(), "dltensor")) {
    found = &static_cast<DLManagedTensor*>(
                 PyCapsule_GetPointer(capsule.ptr(), "dltensor"))
                 ->dl_tensor;
  }
  if (found == nullptr)
    RaiseArgumentError(
        absl::StrCat(name, ": __dlpack__ gave no capsule of a known version"));
  const DLDeviceType device = found->device.device_type;
  if (device != kDLCPU && device != kDLCUDAHost && device != kDLROCMHost)
    RaiseArgumentError(
        absl::StrCat(name, ": the array is not in the CPU's memory"));
  const std::optional<DType> dtype = DTypeOfDLPack(found->dtype);
  if (!dtype)
    RaiseArgumentError(absl::StrCat(name, ": DLPack type ", found->dtype.code,
                                    " of ", found->dtype.bits,
                                    " bits is not supported"));

  Strides strides;
  if (found->strides != nullptr)
    strides.assign(found->strides, found->strides + found->ndim);
  for (int64_t& stride : strides) stride *= SizeOf(*dtype);
  return {
      std::move(capsule),
      Wrap(static_cast<char*>(found->data) + found->byte_offset, writable,
           *dtype, {found->shape, static_cast<size_t>(found->ndim)}, strides)};
}

nb::object Convert(nb::handle object) {
  // A buffer goes through a memoryview, or NumPy would take `bytes` for one
  // string.
  const bool is_buffer = !IsNumpy(object) && PyObject_CheckBuffer(object.ptr());
  const nb::object source = is_buffer
                                ? Own(PyMemoryView_FromObject(object.ptr()))
                                : nb::borrow(object);
  return Own(api.from_any(source.ptr(), nullptr, 0, 0, 0, nullptr));
}

// NumPy drops the masks of a list's items when it makes one array of them.
void RefuseMasked(nb::handle object, std::string_view name, int depth = 0) {
  if (nb::isinstance<nb::list>(object) || nb::isinstance<nb::tuple>(object)) {
    if (depth == kMaxRank) return;
    for (const nb::handle item : object) RefuseMasked(item, name, depth + 1);
  } else if (Py_TYPE(object.ptr()) != api.array_type &&
             IsInstance(object, api.array_type) &&
             nb::bool_(
                 nb::module_::import_("numpy.ma").attr("is_masked")(object))) {
    Raise(InvalidArgument(
        name,
        ": it has masked values, which would count like the others. Pass "
        "x.compressed(); or x.filled(np.nan), to a nan form such as nanmedian; "
        "or x.data, if they are to count"));
  }
}

nb::object Capsule(const std::shared_ptr<const void>& owner) {
  using Owner = std::shared_ptr<const void>;
  auto held = std::make_unique<Owner>(owner);
  nb::object capsule =
      Own(PyCapsule_New(held.get(), nullptr, [](PyObject* self) {
        delete static_cast<Owner*>(PyCapsule_GetPointer(self, nullptr));
      }));
  static_cast<void>(held.release());
  return capsule;
}

nb::object MakeArray(const Tensor& tensor, DType dtype, nb::handle source) {
  // Given null data, NumPy would allocate its own, and read the flags as a
  // memory order.
  static const std::max_align_t nothing{};
  const void* data = tensor.data() != nullptr
                         ? static_cast<const void*>(tensor.data())
                         : &nothing;
  nb::object array = Own(api.new_from_descr(
      api.array_type, DescrOf(dtype).release().ptr(), tensor.rank(),
      tensor.shape().data(), tensor.strides().data(), data,
      tensor.is_writable() ? numpy::kWritable : 0, nullptr));
  nb::object base =
      tensor.owner() != nullptr ? Capsule(tensor.owner()) : nb::borrow(source);
  if (base.is_valid() && api.set_base(array.ptr(), base.release().ptr()) != 0)
    throw nb::python_error();
  return array;
}

}  // namespace

bool IsNumpy(nb::handle object) {
  return IsInstance(object, api.array_type) ||
         IsInstance(object, api.scalar_type);
}

bool IsForeignArray(nb::handle object) {
  return !IsNumpy(object) && (PyObject_CheckBuffer(object.ptr()) ||
                              nb::hasattr(object, "__dlpack__"));
}

std::optional<DType> DTypeOfDescr(nb::handle descr) {
  const auto& fields = *reinterpret_cast<const numpy::Descr*>(descr.ptr());
  if (IsSwapped(fields)) return std::nullopt;
  for (const auto& [number, dtype] : kTypeNumbers) {
    if (number == fields.type_number) return dtype;
  }
  if (fields.type_number < kFirstUserType) return std::nullopt;
  const nb::str name(nb::handle(reinterpret_cast<PyObject*>(fields.scalar_type))
                         .attr("__name__"));
  if (name.c_str() == NameOf(DType::kBFloat16)) return DType::kBFloat16;
  return std::nullopt;
}

std::optional<DType> DTypeOfScalarType(nb::handle type) {
  static const auto types = [] {
    std::array<const void*, kTypeNumbers.size()> all;
    for (size_t i = 0; i < all.size(); ++i)
      all[i] = reinterpret_cast<numpy::Descr*>(
                   Own(api.descr_from_type(kTypeNumbers[i].first)).ptr())
                   ->scalar_type;
    return all;
  }();
  const size_t found = std::ranges::find(types, type.ptr()) - types.begin();
  if (found == types.size()) return std::nullopt;
  return kTypeNumbers[found].second;
}

BorrowedTensor Borrow(nb::handle object, std::string_view name) {
  const bool is_array = IsInstance(object, api.array_type);
  if (!is_array && nb::hasattr(object, "__dlpack__"))
    return FromDLPack(object, name);
  if (Py_TYPE(object.ptr()) != api.array_type) RefuseMasked(object, name);
  nb::object array = is_array ? nb::borrow(object) : Convert(object);
  if (IsSwapped(*AsArray(array).descr))
    array = array.attr("astype")(array.attr("dtype").attr("newbyteorder")());
  return FromNumpy(std::move(array), name);
}

BorrowedTensor BorrowOutput(nb::handle object, std::string_view name) {
  if (IsInstance(object, api.array_type))
    return FromNumpy(nb::borrow(object), name);
  if (!IsForeignArray(object))
    RaiseArgumentError(absl::StrCat(name, ": expected an array, found ",
                                    nb::inst_name(object).c_str()));
  return nb::hasattr(object, "__dlpack__") ? FromDLPack(object, name)
                                           : FromNumpy(Convert(object), name);
}

Tensor ToTensor(nb::handle object, std::string_view name) {
  const auto [source, tensor] = Borrow(object, name);
  return Wrap(const_cast<char*>(reinterpret_cast<const char*>(tensor.data())),
              tensor.is_writable(), tensor.dtype(), tensor.shape(),
              tensor.strides(), Retain(source));
}

nb::object ToNumpy(const Tensor& tensor, nb::handle source) {
  return MakeArray(tensor, tensor.dtype(), source);
}

nb::object ToNumpyOrScalar(const Tensor& tensor, nb::handle source) {
  return Own(api.scalar_if_rank_0(ToNumpy(tensor, source).release().ptr()));
}

TorchConverter::TorchConverter() {
  const nb::module_ torch = nb::module_::import_("torch");
  from_numpy_ = torch.attr("from_numpy");
  bfloat16_ = torch.attr("bfloat16");
}

nb::object TorchConverter::operator()(const Tensor& tensor) const {
  if (tensor.dtype() != DType::kBFloat16) return from_numpy_(ToNumpy(tensor));
  return from_numpy_(MakeArray(tensor, DType::kInt16, {}))
      .attr("view")(bfloat16_);
}

}  // namespace headrace::python
