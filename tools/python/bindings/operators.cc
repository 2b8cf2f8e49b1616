// A Python function for each registered operator. They use Python's own calling
// convention, not nanobind's, which would build a dict of keywords on each call
// and does not support `inspect.signature`.

#include <algorithm>
#include <exception>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/strings/ascii.h"
#include "headrace/core/operator.h"
#include "headrace/kernels/registry/registry.h"
#include "headrace/tools/python/bindings/arrays.h"
#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/last_call.h"
#include "headrace/tools/python/bindings/values.h"
#include "headrace/tools/python/bindings/work.h"

namespace headrace::python {
namespace {

// Operators that give as many elements as they take. On a small input they keep
// the GIL: getting it back costs more than the work, and up to 5 ms if another
// thread is busy.
constexpr std::string_view kSizeKeeping[] = {
    "cast", "flatten", "reshape", "squeeze", "transpose", "unsqueeze"};
constexpr int64_t kSmallInput = 4096;

// A reduction cannot stop within a slice, and from this size on that may take
// over a second.
constexpr int64_t kHugeInput = int64_t{1} << 24;

// PyTorch's arithmetic knows no alpha.
void AddAlphaOfMode(nb::handle image, Args& args) {
  std::erase_if(args, [](const auto& arg) {
    return arg.first == "alpha" && arg.second.is_none();
  });
  const std::optional<bool> has_alpha = HasAlpha(image);
  if (has_alpha && std::ranges::none_of(args, [](const Args::value_type& arg) {
        const auto* text = arg.second.get<std::string>();
        return arg.first == "alpha" || (text != nullptr && *text == "torch");
      }))
    args.emplace_back("alpha", *has_alpha);
}

class Function {
 public:
  explicit Function(const Operator& op)
      : op_(op),
        name_(op.name),
        input_name_(name_ + ": x"),
        out_name_(name_ + ": out"),
        params_(op.describe_params()),
        positional_(CountPositional(params_)),
        reduces_(std::ranges::count(params_, "keepdims", &ParamDoc::name) != 0),
        keeps_size_(std::ranges::count(kSizeKeeping, op.name) != 0),
        takes_alpha_(std::ranges::count(params_, "alpha", &ParamDoc::name) !=
                     0),
        doc_(Docstring()),
        definition_{
            name_.c_str(),
            reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(Enter)),
            METH_FASTCALL | METH_KEYWORDS, doc_.c_str()} {
    for (const ParamDoc& param : params_)
      param_names_.push_back(absl::StrCat(name_, ": ", param.name));
  }

  // The function's `self` is a module whose state points to this object. Only
  // with a module as `self` does a built-in print and pickle as a plain
  // function.
  nb::object ToPython() {
    static PyModuleDef holder = {.m_base = PyModuleDef_HEAD_INIT,
                                 .m_name = "headrace",
                                 .m_size = sizeof(Function*)};
    const nb::object self = Own(PyModule_Create(&holder));
    *static_cast<Function**>(PyModule_GetState(self.ptr())) = this;
    return Own(
        PyCFunction_NewEx(&definition_, self.ptr(), nb::str("headrace").ptr()));
  }

 private:
  static PyObject* Enter(PyObject* self, PyObject* const* values,
                         Py_ssize_t count, PyObject* keywords) {
    try {
      Function& function = **static_cast<Function**>(PyModule_GetState(self));
      return function.Call(values, count, keywords).release().ptr();
    } catch (nb::python_error& error) {
      error.restore();
    } catch (const std::bad_alloc&) {
      PyErr_NoMemory();
    } catch (const std::exception& error) {
      PyErr_SetString(PyExc_RuntimeError, error.what());
    }
    return nullptr;
  }

  nb::object Call(PyObject* const* values, size_t count, PyObject* keywords) {
    if (count > positional_ + 1)
      RaiseArgumentError(absl::StrCat(name_, ": takes at most ",
                                      positional_ + 1,
                                      " positional arguments, not ", count));
    const size_t keyword_count =
        keywords != nullptr ? PyTuple_Size(keywords) : 0;
    const LastCall::Key key = {absl::MakeSpan(values, count + keyword_count)
                                   .subspan(count > 0 ? 1 : 0),
                               keywords};
    // A PIL image's mode may add an argument.
    const bool is_keyed = count > 0 && (!takes_alpha_ || IsNumpy(values[0]));
    if (const auto bound = is_keyed ? last_call_.Find(key) : nullptr) {
      const BorrowedTensor x = Borrow(values[0], input_name_);
      if (!IsLongReduction(x)) return Run(x, *bound);
    }

    nb::handle input = count > 0 ? values[0] : nullptr;
    nb::handle out = Py_None;
    Args args;
    args.reserve(key.values.size());
    for (size_t i = 1; i < count; ++i)
      args.emplace_back(params_[i - 1].name,
                        ToValue(values[i], param_names_[i - 1]));
    for (size_t i = 0; i < keyword_count; ++i) {
      std::string name = ToText(PyTuple_GetItem(keywords, i));
      const nb::handle value = values[count + i];
      if (name == "out") {
        out = value;
      } else if (name == "x") {
        if (input.is_valid())
          RaiseArgumentError(input_name_ + " is given twice");
        input = value;
      } else {
        const size_t known =
            std::ranges::find(params_, name, &ParamDoc::name) - params_.begin();
        args.emplace_back(
            std::move(name),
            ToValue(value,
                    known < params_.size() ? param_names_[known] : name_));
      }
    }
    if (!input.is_valid()) RaiseArgumentError(input_name_ + " is required");
    const BorrowedTensor x = Borrow(input, input_name_);
    if (takes_alpha_ && !IsNumpy(input)) AddAlphaOfMode(input, args);
    if (!out.is_none()) return RunInto(x, args, out);
    if (IsLongReduction(x)) return RunLongReduction(x, args);
    if (!is_keyed || !LastCall::CanKeep(key)) {
      return Run(
          x, [&](const Tensor& tensor) { return op_.run(tensor, args); },
          &args);
    }
    absl::StatusOr<BoundOperator> parsed = op_.bind(args);
    if (!parsed.ok()) RaiseForCall(parsed.status(), args, params_);
    const auto bound =
        std::make_shared<const BoundOperator>(*std::move(parsed));
    last_call_.Keep(key, bound);
    return Run(x, *bound);
  }

  template <class Work>
  std::invoke_result_t<Work> Invoke(const BorrowedTensor& x,
                                    const Work& work) const {
    return keeps_size_ && x.tensor.size() <= kSmallInput ? work()
                                                         : WithoutGil(work);
  }

  // `unparsed` are the arguments that `run` has yet to check, if any.
  template <class Runner>
  nb::object Run(const BorrowedTensor& x, const Runner& run,
                 const Args* unparsed = nullptr) const {
    const absl::StatusOr<Tensor> result =
        Invoke(x, [&] { return run(x.tensor); });
    if (!result.ok() && unparsed != nullptr)
      RaiseForCall(result.status(), *unparsed, params_);
    Check(result.status());
    return reduces_ ? ToNumpyOrScalar(*result, x.source)
                    : ToNumpy(*result, x.source);
  }

  bool IsLongReduction(const BorrowedTensor& x) const {
    return reduces_ && x.tensor.size() >= kHugeInput;
  }

  nb::object RunLongReduction(const BorrowedTensor& x, const Args& args) const {
    const absl::StatusOr<Tensor> result = OnOwnThread(
        [run = op_.run, tensor = x.tensor, source = Retain(x.source), args] {
          return run(tensor, args);
        });
    if (!result.ok()) RaiseForCall(result.status(), args, params_);
    return ToNumpyOrScalar(*result, x.source);
  }

  nb::object RunInto(const BorrowedTensor& x, const Args& args,
                     nb::handle out) const {
    const BorrowedTensor target = BorrowOutput(out, out_name_);
    const absl::Status status =
        Invoke(x, [&] { return op_.run_into(x.tensor, args, target.tensor); });
    if (!status.ok()) RaiseForCall(status, args, params_);
    return nb::borrow(out);
  }

  // Python reads the signature from the text before "--".
  std::string Docstring() const {
    std::string signature = "x";
    for (size_t i = 0; i < params_.size(); ++i) {
      absl::StrAppend(&signature, i == positional_ ? ", *, " : ", ",
                      params_[i].name);
      if (!params_[i].required)
        absl::StrAppend(&signature, "=", FormatValue(params_[i].default_value));
    }
    return absl::StrCat(
        name_, "(", signature, positional_ == params_.size() ? ", *" : "",
        ", out=None)\n--\n\n", op_.summary, "\n\n",
        absl::StripAsciiWhitespace(op_.details),
        "\n\nParameters\n----------\nx : array\n    ", op_.dtypes, "\n",
        FormatParamDocs(params_),
        "out : array | None, default None\n    Receives the result and is "
        "returned. It must be contiguous, of the\n    result's shape and "
        "dtype, and must not overlap x.\n");
  }

  const Operator& op_;
  const std::string name_, input_name_, out_name_;
  const std::vector<ParamDoc> params_;
  // Each as "operator: parameter", for errors.
  std::vector<std::string> param_names_;
  const size_t positional_;
  const bool reduces_;  // NumPy's reductions alone turn rank 0 into a scalar.
  const bool keeps_size_;
  const bool takes_alpha_;
  const std::string doc_;
  PyMethodDef definition_;
  LastCall last_call_;
};

}  // namespace

void BindOperators(nb::module_& module) {
  nb::dict functions;
  // Each Function is leaked, because Python points into it until the process
  // ends.
  for (const Operator* op : Operators().All())
    functions[FromText(op->name)] = (new Function(*op))->ToPython();
  module.attr("operators") = functions;

  module.def("describe_operators", [] {
    nb::list declarations;
    for (const Operator* op : Operators().All())
      declarations.append(
          Declaration(op->name, op->summary, op->describe_params()));
    return declarations;
  });
}

}  // namespace headrace::python
