#include "headrace/tools/python/bindings/values.h"

#include <algorithm>
#include <complex>
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/strings/strip.h"
#include "headrace/tools/python/bindings/arrays.h"
#include "headrace/tools/python/bindings/numpy_abi.h"

namespace headrace::python {
namespace {

Value ToInteger(PyObject* number) {
  int overflow = 0;
  const int64_t small = PyLong_AsLongLongAndOverflow(number, &overflow);
  if (overflow == 0) return small;
  const uint64_t large = PyLong_AsUnsignedLongLong(number);
  if (PyErr_Occurred() == nullptr) return large;
  PyErr_Clear();
  const double rounded = PyLong_AsDouble(number);
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  return rounded;
}

Value DescrName(nb::handle descr) {
  const std::optional<DType> dtype = DTypeOfDescr(descr);
  return dtype ? Value(NameOf(*dtype)) : Value(ToText(nb::str(descr)));
}

Value TypeName(nb::handle type) {
  if (const std::optional<DType> dtype = DTypeOfScalarType(type))
    return NameOf(*dtype);
  return DescrName(
      nb::handle(reinterpret_cast<PyObject*>(numpy::api.descr_type))(type));
}

Value Convert(nb::handle object, std::string_view name, int depth);

Value ConvertItems(nb::handle sequence, std::string_view name, int depth) {
  const nb::object tuple = Own(PySequence_Tuple(sequence.ptr()));
  const Py_ssize_t count = PyTuple_Size(tuple.ptr());
  if (static_cast<size_t>(count) > internal::kLongestList) {
    PyObject* const first = PyTuple_GetItem(tuple.ptr(), 0);
    if (PyFloat_Check(first) || PyLong_Check(first) || IsNumpy(first))
      return ToTensor(tuple, name);
  }
  Value::List items;
  items.reserve(count);
  for (Py_ssize_t i = 0; i < count; ++i)
    items.push_back(Convert(PyTuple_GetItem(tuple.ptr(), i), name, depth + 1));
  return items;
}

// Converts the less common types, which are kept off the fast path.
Value ConvertRare(nb::handle object, std::string_view name, int depth) {
  PyObject* const raw = object.ptr();
  if (PyComplex_Check(raw))
    return std::complex<double>(PyComplex_RealAsDouble(raw),
                                PyComplex_ImagAsDouble(raw));
  if (PyRange_Check(raw)) return ConvertItems(object, name, depth);
  if (PyDict_Check(raw)) {
    Value::Dict items;
    for (const nb::handle item : nb::borrow<nb::dict>(object).items())
      items.emplace_back(Convert(item[0], name, depth + 1),
                         Convert(item[1], name, depth + 1));
    return items;
  }
  if (PyBytes_Check(raw) || nb::hasattr(object, "__fspath__"))
    return ToPath(object);
  if (IsForeignArray(object) || nb::hasattr(object, "__array__"))
    return ToTensor(object, name);
  if (PyIndex_Check(raw)) return ToInteger(Own(PyNumber_Index(raw)).ptr());
  const std::string type = ToText(nb::inst_name(object));
  const std::string module =
      ToText(nb::str(nb::getattr(object.type(), "__module__", nb::none())));
  if (module == "torch" && type.ends_with("dtype"))
    return absl::StripPrefix(ToText(nb::str(object)), "torch.");
  if (nb::isinstance(object, nb::module_::import_("enum").attr("Enum")))
    return Convert(object.attr("value"), name, depth + 1);
  RaiseArgumentError(
      absl::StrCat(name, ": an object of type ", type, " is not supported"));
}

Value Convert(nb::handle object, std::string_view name, int depth) {
  if (depth > kMaxRank) Raise(InvalidArgument(name, ": nested too deeply"));
  PyObject* const raw = object.ptr();
  if (PyLong_CheckExact(raw)) return ToInteger(raw);
  if (object.is_none()) return {};
  if (PyBool_Check(raw)) return raw == Py_True;
  if (PyTuple_Check(raw) || PyList_Check(raw))
    return ConvertItems(object, name, depth);
  if (PyUnicode_Check(raw)) return ToText(object);
  if (PyLong_Check(raw)) return ToInteger(raw);
  if (PyType_Check(raw)) return TypeName(object);
  if (PyFloat_CheckExact(raw)) return PyFloat_AsDouble(raw);
  if (PyObject_TypeCheck(raw, numpy::api.descr_type)) return DescrName(object);
  // Test this before PyFloat_Check: np.float64 is a Python float, but promotes
  // dtypes as an array does.
  if (IsNumpy(object)) return ToTensor(object, name);
  if (PyFloat_Check(raw)) return PyFloat_AsDouble(raw);
  return ConvertRare(object, name, depth);
}

bool FitsSignature(const Args& args, absl::Span<const ParamDoc> params) {
  size_t known = 0;
  for (const ParamDoc& param : params) {
    const auto given = std::ranges::count_if(args, [&](const auto& arg) {
      return arg.first == param.name || arg.first == param.alias;
    });
    if (given > 1 || (given == 0 && param.required)) return false;
    known += given;
  }
  return known == args.size();
}

}  // namespace

Value ToValue(nb::handle object, std::string_view name) {
  return Convert(object, name, 0);
}

nb::object FromValue(const Value& value) {
  if (const auto* flag = value.get<bool>()) return nb::bool_(*flag);
  if (const auto* number = value.get<int64_t>()) return nb::int_(*number);
  if (const auto* number = value.get<uint64_t>()) return nb::int_(*number);
  if (const auto* number = value.get<double>()) return nb::float_(*number);
  if (const auto* number = value.get<std::complex<double>>())
    return Own(PyComplex_FromDoubles(number->real(), number->imag()));
  if (const auto* text = value.get<std::string>()) return FromText(*text);
  if (const auto* tensor = value.get<Tensor>()) return ToNumpy(*tensor);
  if (const auto* items = value.get<Value::List>()) {
    nb::list list;
    for (const Value& item : *items) list.append(FromValue(item));
    return list;
  }
  if (const auto* items = value.get<Value::Dict>()) {
    nb::dict dict;
    for (const auto& [key, item] : *items)
      dict[FromValue(key)] = FromValue(item);
    return dict;
  }
  return nb::none();
}

std::string ToText(nb::handle text) {
  Py_ssize_t size = 0;
  if (const char* utf8 = PyUnicode_AsUTF8AndSize(text.ptr(), &size))
    return {utf8, static_cast<size_t>(size)};
  PyErr_Clear();
  const nb::bytes bytes(
      Own(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape")));
  return {bytes.c_str(), bytes.size()};
}

nb::str FromText(std::string_view text) {
  return nb::str(Own(
      PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape")));
}

nb::list FromTexts(absl::Span<const std::string> texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(FromText(text));
  return list;
}

std::string ToPath(nb::handle path) {
  PyObject* encoded = nullptr;
  if (PyUnicode_FSConverter(path.ptr(), &encoded) == 0)
    throw nb::python_error();
  const auto bytes = nb::steal<nb::bytes>(encoded);
  return {bytes.c_str(), bytes.size()};
}

Args ToArgs(const nb::dict& keywords) {
  Args args;
  for (const auto& [key, value] : keywords) {
    const std::string name = ToText(key);
    args.emplace_back(name, ToValue(value, name));
  }
  return args;
}

void RaiseForCall(const absl::Status& status, const Args& args,
                  absl::Span<const ParamDoc> params) {
  if (absl::IsInvalidArgument(status) && !FitsSignature(args, params))
    RaiseArgumentError(status.message());
  Raise(status);
}

size_t CountPositional(absl::Span<const ParamDoc> params) {
  size_t count = 0;
  while (count < params.size() && !params[count].keyword_only &&
         !(count > 0 && params[count].required && !params[count - 1].required))
    ++count;
  return count;
}

nb::object Declaration(std::string_view name, std::string_view summary,
                       absl::Span<const ParamDoc> params) {
  const nb::module_ types = nb::module_::import_("headrace._declarations");
  const size_t positional = CountPositional(params);
  nb::list list;
  for (const ParamDoc& param : params) {
    nb::list choices;
    for (const std::string_view choice : param.choices)
      choices.append(FromText(choice));
    list.append(types.attr("Param")(
        FromText(param.name), FromText(param.alias), FromText(param.type),
        choices, param.required, FromValue(param.default_value),
        list.size() < positional, param.is_path));
  }
  return types.attr("Declaration")(FromText(name), FromText(summary), list,
                                   FromText(FormatParamDocs(params)));
}

}  // namespace headrace::python
