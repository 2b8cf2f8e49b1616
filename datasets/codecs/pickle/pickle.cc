#include "headrace/datasets/codecs/pickle/pickle.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "headrace/datasets/codecs/npy/conventions.h"
#include "headrace/datasets/codecs/pickle/pickle_text.h"
#include "headrace/datasets/storage/bytes.h"

namespace headrace {
namespace {

using Object = PickleObject;
using Items = std::vector<const Object*>;
using enum PickleObject::Kind;

enum Global {
  kReconstruct,
  kNdarray,
  kMakeDType,
  kScalar,
  kFromBuffer,
  kEncode,
  kEmptyBytes
};

// NumPy 2 spells `core` as `_core`.
constexpr std::pair<std::string_view, Global> kGlobals[] = {
    {"numpy.core.multiarray._reconstruct", kReconstruct},
    {"numpy._core.multiarray._reconstruct", kReconstruct},
    {"numpy.core.multiarray.scalar", kScalar},
    {"numpy._core.multiarray.scalar", kScalar},
    {"numpy.core.numeric._frombuffer", kFromBuffer},
    {"numpy._core.numeric._frombuffer", kFromBuffer},
    {"numpy.ndarray", kNdarray},
    {"numpy.dtype", kMakeDType},
    {"_codecs.encode", kEncode},
    {"__builtin__.bytes", kEmptyBytes},
};

bool Are(const Items& items, std::initializer_list<Object::Kind> kinds) {
  return std::ranges::equal(items, kinds, {}, &Object::kind);
}

int64_t SignedLittleEndian(std::string_view bytes) {
  if (bytes.empty()) return 0;
  const size_t unused = 64 - 8 * bytes.size();
  return static_cast<int64_t>(LittleEndian(bytes) << unused) >> unused;
}

}  // namespace

const PickleObject* PickleObject::Find(std::string_view key) const {
  // If a key is repeated, its last value wins.
  for (size_t end = kind == kDict ? items.size() : 0; end > 0; end -= 2) {
    if (items[end - 2]->kind == kText && items[end - 2]->text == key)
      return items[end - 1];
  }
  return nullptr;
}

// Python's stack machine. Its methods record the first failure and return
// harmless values after it, so that each opcode reads as one line.
class Pickle::Machine {
 public:
  Machine(Pickle& pickle, std::string_view input)
      : pickle_(pickle), input_(input), decodable_(3 * input.size()) {}

  absl::Status Run() {
    for (int64_t steps = 0; pickle_.root_ == nullptr; ++steps) {
      const size_t start = at_;
      Step(static_cast<uint8_t>(Number(1)));
      // Limit the opcodes too: no object takes more than a few.
      if (std::ssize(pickle_.objects_) > kMaxPickleObjects ||
          steps > 4 * kMaxPickleObjects) {
        Fail("it has more objects than the limit of ", kMaxPickleObjects);
      }
      if (!status_.ok())
        return DataLoss(status_.message(), " (at byte ", start,
                        " of the pickle)");
    }
    return absl::OkStatus();
  }

 private:
  template <class... Parts>
  void Fail(const Parts&... parts) {
    if (status_.ok()) status_ = DataLoss(parts...);
  }

  void Step(uint8_t opcode) {
    switch (opcode) {
      case 0x80:
        if (Number(1) > 5) Fail("its protocol is newer than 5");
        return;
      case 0x95:
        Take(8);  // A frame's length.
        return;
      case '.':
        pickle_.root_ = Pop();
        return;
      case '(':
        return Mark();

      case 'N':
        Push(kNone);
        return;
      case 0x88:
        return PushInt(1);
      case 0x89:
        return PushInt(0);
      case 'K':
        return PushInt(Number(1));
      case 'M':
        return PushInt(Number(2));
      case 'J':
        return PushInt(SignedLittleEndian(Take(4)));
      case 0x8a:
        return PushLong(Take(Number(1)));
      case 'I':
      case 'L':
        return PushInt(Decimal());
      case 'G':
        Take(8);
        Push(kFloat);
        return;
      case 'F':
        Line();
        Push(kFloat);
        return;

      case 'U':
      case 'C':
      case 0x8c:
        return PushText(Take(Number(1)));
      case 'T':
      case 'B':
      case 'X':
        return PushText(Take(Number(4)));
      case 0x8d:
      case 0x8e:
      case 0x96:
        return PushText(Take(Number(8)));
      case 'S':
        return PushDecoded(Line(), DecodePickledString);
      case 'V':
        return PushDecoded(Line(), DecodePickledUnicode);

      case ']':
      case ')':
        Push(kList);
        return;
      case '}':
        Push(kDict);
        return;
      case 0x85:
      case 0x86:
      case 0x87:
        return PushContainer(kList, PopItems(opcode - 0x84));
      case 't':
      case 'l':
        return PushContainer(kList, PopMarked());
      case 'd':
        return PushContainer(kDict, PopMarked());
      case 'a':
        return Extend(kList, PopItems(1));
      case 'e':
        return Extend(kList, PopMarked());
      case 's':
        return Extend(kDict, PopItems(2));
      case 'u':
        return Extend(kDict, PopMarked());

      case 'p':
        return Remember(Decimal());
      case 'q':
        return Remember(Number(1));
      case 'r':
        return Remember(Number(4));
      case 0x94:
        return Remember(memo_.size());
      case 'g':
        return Recall(Decimal());
      case 'h':
        return Recall(Number(1));
      case 'j':
        return Recall(Number(4));

      case 'c': {
        const std::string_view module = Line();
        return PushGlobal(module, Line());
      }
      case 0x93: {
        const std::string_view name = Pop()->text;
        return PushGlobal(Pop()->text, name);
      }
      case 'R': {
        const Items& args = Pop()->items;
        return Reduce(*Pop(), args);
      }
      case 'b':
        return Build(Pop()->items);
      default:
        return Fail(absl::StrFormat(
            "opcode 0x%02x is corrupt, or not one of plain data", opcode));
    }
  }

  std::string_view Take(uint64_t count) {
    if (count > input_.size() - at_) {
      Fail("cut off: it ends within an object");
      return {};
    }
    return input_.substr(std::exchange(at_, at_ + count), count);
  }
  uint64_t Number(int size) { return LittleEndian(Take(size)); }
  std::string_view Line() {
    const std::string_view line = Take(input_.find('\n', at_) - at_);
    Take(1);
    return line;
  }
  int64_t Decimal() {
    int64_t value = 0;
    if (!absl::SimpleAtoi(absl::StripSuffix(Line(), "L"), &value))
      Fail("corrupt integer");
    return value;
  }

  Object* Push(Object::Kind kind) {
    return stack_.emplace_back(&pickle_.objects_.emplace_back(Object{kind}));
  }
  const Tensor* Keep(Tensor tensor) {
    if (std::ssize(pickle_.tensors_) > kMaxPickleTensors)
      Fail("it has more arrays and escaped texts than the limit of ",
           kMaxPickleTensors);
    return &pickle_.tensors_.emplace_back(std::move(tensor));
  }

  void PushInt(int64_t value) { Push(kInt)->integer = value; }
  void PushLong(std::string_view bytes) {
    if (bytes.size() > 8) return Fail("an integer has more than 64 bits");
    PushInt(SignedLittleEndian(bytes));
  }
  void PushText(std::string_view text) {
    Object* object = Push(kText);
    object->text = text;
    object->array = &pickle_.tensors_.front();
  }

  void PushDecoded(std::string_view text, PickleTextDecoder decode) {
    // Limit the total, or a pickle could use its memo to have one long text
    // decoded over and over.
    if (text.size() > decodable_)
      return Fail("corrupt: it decodes the same text repeatedly");
    decodable_ -= text.size();
    absl::StatusOr<Tensor> buffer = AllocateBytes(2 * std::ssize(text));
    if (!buffer.ok()) return Fail(buffer.status().message());
    char* out = reinterpret_cast<char*>(buffer->mutable_data());
    const char* end = decode(text, out);
    if (end == nullptr) return Fail("corrupt text");
    PushText({out, end});
    Top()->array = Keep(*std::move(buffer));
  }

  Object* Top() {
    if (stack_.size() > (marks_.empty() ? 0 : marks_.back()))
      return stack_.back();
    Fail("corrupt: an operand is missing");
    return Push(kNone);
  }
  Object* Pop() {
    Object* top = Top();
    stack_.pop_back();
    return top;
  }
  Items PopItems(size_t count) {
    Items items(count);
    while (count-- > 0) items[count] = Pop();
    return items;
  }

  void TooDeep() {
    Fail("it nests deeper than the limit of ", kMaxPickleDepth);
  }
  void Mark() {
    if (marks_.size() >= kMaxPickleDepth) TooDeep();
    marks_.push_back(stack_.size());
  }
  Items PopMarked() {
    if (marks_.empty()) {
      Fail("corrupt: a mark is missing");
      return {};
    }
    Items items = PopItems(stack_.size() - marks_.back());
    marks_.pop_back();
    return items;
  }

  void PushContainer(Object::Kind kind, const Items& items) {
    Push(kind);
    Extend(kind, items);
  }
  void Extend(Object::Kind kind, const Items& items) {
    Object* container = Top();
    if (container->kind != kind || (kind == kDict && items.size() % 2 != 0))
      return Fail("corrupt list or dict");
    for (const Object* item : items) {
      if (item->depth >= kMaxPickleDepth) return TooDeep();
      container->depth = std::max<int8_t>(container->depth, item->depth + 1);
      container->items.push_back(item);
    }
  }

  // Picklers number memo entries from 0 or 1, and an optimiser may leave gaps.
  void Remember(uint64_t index) {
    if (index > std::min<uint64_t>(input_.size() + 256, kMaxPickleObjects))
      return Fail("corrupt memo index");
    if (index >= memo_.size()) memo_.resize(index + 1);
    memo_[index] = Top();
  }
  void Recall(uint64_t index) {
    if (index >= memo_.size() || memo_[index] == nullptr)
      return Fail("corrupt memo index");
    stack_.push_back(memo_[index]);
  }

  void PushGlobal(std::string_view module, std::string_view name) {
    const std::string full =
        absl::StrCat(module.substr(0, 99), ".", name.substr(0, 99));
    for (const auto& [known, global] : kGlobals) {
      if (full != known) continue;
      Push(kGlobal)->integer = global;
      return;
    }
    Fail("it asks for ", Quoted(full),
         ", but only plain data and NumPy arrays are read, and nothing is "
         "executed");
  }

  void Reduce(const Object& callee, const Items& args) {
    const auto is = [&](Global global) {
      return callee.kind == kGlobal && callee.integer == global;
    };
    if (is(kReconstruct)) {
      Push(kArray)->array = Keep({});
    } else if (is(kMakeDType) && Are(args, {kText, kInt, kInt})) {
      const std::optional<DType> dtype = FromNumPyCode(args[0]->text);
      if (!dtype)
        return Fail("an array has the dtype ", Quoted(args[0]->text),
                    ", which is not a number's");
      Push(kDType)->integer = static_cast<int64_t>(*dtype);
    } else if (is(kScalar) && Are(args, {kDType, kText})) {
      const DTypeKind kind = KindOf(static_cast<DType>(args[0]->integer));
      if (kind == DTypeKind::kSigned) return PushLong(args[1]->text);
      Push(kind == DTypeKind::kUnsigned ? kInt : kFloat)->integer =
          LittleEndian(args[1]->text.substr(0, 8));
    } else if (is(kFromBuffer) && Are(args, {kText, kDType, kList, kText})) {
      SetArray(*Push(kArray), *args[1], *args[2], args[3]->text == "F",
               *args[0]);
    } else if (is(kEncode) && Are(args, {kText, kText}) &&
               args[1]->text == "latin1") {
      PushDecoded(args[0]->text, EncodeLatin1);
    } else if (is(kEmptyBytes) && args.empty()) {
      PushText(input_.substr(0, 0));
    } else {
      Fail("a call has arguments that are not understood");
    }
  }

  void Build(const Items& state) {
    Object& object = *Top();
    if (object.kind == kDType && state.size() > 1) {
      if (state[1]->text == ">")
        Fail("an array is big-endian, which is not read");
    } else if (object.kind == kArray &&
               Are(state, {kInt, kList, kDType, kInt, kText})) {
      SetArray(object, *state[2], *state[1], state[3]->integer != 0, *state[4]);
    } else {
      Fail("an object's state is not understood");
    }
  }

  void SetArray(Object& object, const Object& type, const Object& sizes,
                bool column_major, const Object& data) {
    if (sizes.items.size() > kMaxRank)
      return Fail("an array has more than ", kMaxRank, " axes");
    const auto dtype = static_cast<DType>(type.integer);
    Shape shape;
    for (const Object* size : sizes.items)
      shape.push_back(size->kind == kInt ? size->integer : -1);
    if (CheckedByteSize(shape, SizeOf(dtype)).value_or(-1) !=
        std::ssize(data.text)) {
      return Fail("an array claims ", Describe(dtype, shape), ", but holds ",
                  data.text.size(), " bytes");
    }
    const Strides strides =
        column_major ? ColumnMajorStrides(shape, dtype) : Strides();
    absl::StatusOr<Tensor> array = Tensor::Wrap(data.text.data(), dtype, shape,
                                                strides, data.array->owner());
    if (!array.ok()) return Fail(array.status().message());
    object.array = Keep(*std::move(array));
  }

  Pickle& pickle_;
  const std::string_view input_;
  size_t decodable_;
  size_t at_ = 0;
  absl::Status status_;
  std::vector<Object*> stack_;
  std::vector<size_t> marks_;
  std::vector<Object*> memo_;
};

absl::StatusOr<Pickle> Pickle::Parse(Tensor bytes) {
  Pickle pickle;
  ABSL_RETURN_IF_ERROR(
      Machine(pickle, AsText(pickle.tensors_.emplace_back(std::move(bytes))))
          .Run());
  return pickle;
}

}  // namespace headrace
