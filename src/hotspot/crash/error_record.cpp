#include "hotspot/crash/error_record.hpp"

#include <csignal>

#include "base/only_match.hpp"
#include "hotspot/vm/variables.hpp"

namespace vmcore::hotspot {
namespace {

/// Where each part of the record is. The line follows the file's pointer or precedes it.
struct ErrorPlaces {
  Address id, message, detail_text, thread, context, file, line, size;
};

class ErrorReader {
 public:
  explicit ErrorReader(const Vm& vm)
      : vm_(vm), memory_(vm.memory()), fields_(vm.capability("crash")) {}

  std::optional<ErrorRecord> read(const elf::NativeCode& code) const {
    if (!fields_.has("VMError::_thread")) return find_object();
    const ErrorPlaces usual = beside_exported_static();
    const std::optional<ErrorRecord> downwards = read_at(usual);
    const std::optional<ErrorRecord> upwards = read_at(in_declared_order());
    if (downwards.has_value() != upwards.has_value()) return downwards ? downwards : upwards;
    const bool is_untouched = memory_.read<std::uint32_t>(usual.id) == 0 &&
                              !memory_.pointer(usual.thread) && !memory_.pointer(usual.context);
    if (is_untouched) return std::nullopt;
    // Yet another compiler may order the statics otherwise.
    if (auto record = read_at(by_symbols(code))) return record;
    if (!memory_.pointer(usual.thread)) return std::nullopt;
    throw CorruptData(usual.thread,
                      "the VM began to report a fatal error, but VMError's fields do not hold a "
                      "known error id with its message and source line, so the cause is taken from "
                      "the signal alone; the hs_err log may have it");
  }

 private:
  std::uint64_t distance(std::string_view name) const {
    return fields_.constant(fmt::format("VMError::{}", name));
  }

  bool is_in_libjvm(Address address) const { return vm_.libjvm().range.contains(address); }

  ErrorPlaces beside_exported_static() const {
    ErrorPlaces places{.thread = fields_.static_address("VMError::_thread")};
    places.detail_text =
        Address(align_up(places.thread.value() + kWord, distance("detail_alignment")));
    places.message = places.detail_text + distance("detail_bytes");
    places.id = places.message + kWord;
    places.context = places.thread + distance("context_from_thread");
    places.file = places.thread + distance("file_from_thread");
    if (!is_in_libjvm(memory_.pointer(places.file))) places.file = places.file - kWord;
    places.line = places.file - kWord;
    places.size = places.line - kWord;
    return places;
  }

  /// Older compilers lay the statics out upwards.
  ErrorPlaces in_declared_order() const {
    ErrorPlaces places{.thread = fields_.static_address("VMError::_thread")};
    places.detail_text = places.thread - distance("detail_bytes");
    places.id = places.detail_text - distance("detail_alignment");
    places.message = places.id + kWord;
    places.context = places.thread - distance("context_from_thread");
    places.file = places.thread - distance("file_from_thread");
    places.line = places.file + kWord;
    places.size = places.line + kWord;
    return places;
  }

  ErrorPlaces by_symbols(const elf::NativeCode& code) const {
    const auto find = [&](std::string_view name) {
      const std::string mangled = fmt::format("_ZN7VMError{}{}E", name.size(), name);
      return code.find_symbol(vm_.libjvm(), mangled).value_or(Address());
    };
    return {find("_id"),      find("_message"),  find("_detail_msg"), find("_thread"),
            find("_context"), find("_filename"), find("_lineno"),     find("_size")};
  }

  ErrorPlaces in_object(Address object) const {
    const Address file = object + distance("file_in_object");
    return {object + distance("id_in_object"),
            object + distance("message_in_object"),
            memory_.try_read<Address>(object + distance("detail_in_object")).value_or(Address()),
            object + distance("thread_in_object"),
            object + distance("context_in_object"),
            file,
            file + kWord,
            object + distance("size_in_object")};
  }

  /// The static VMError::first_error points to the object. No symbol is needed to find it, since
  /// hardly any other static of the VM points into a stack.
  std::optional<ErrorRecord> find_object() const {
    const AddressRange stacks = span_of_stacks();
    const std::uint64_t id_offset = distance("id_in_object");
    OnlyMatch<Address> found;
    for (const auto [slot, object] : read_variables(vm_)) {
      if (!stacks.contains(object) || is_in_libjvm(object) || !id_at(object + id_offset)) continue;
      if (read_at(in_object(object)) && thread_with_stack_at(vm_.process(), object) != nullptr)
        found.offer(object);
    }
    if (found.is_ambiguous()) {
      throw InputError(FindingKind::ambiguous_data,
                       "several records of a fatal error were found; the VM's hs_err log tells "
                       "which came first");
    }
    const std::optional<Address> object = found.get();
    std::optional<ErrorRecord> record = object ? read_at(in_object(*object)) : std::nullopt;
    if (object && record) record->on_stack = *object;
    return record;
  }

  AddressRange span_of_stacks() const {
    AddressRange span{Address(~std::uint64_t{0}), Address()};
    for (const OsThread& thread : vm_.process().threads) {
      if (const Segment* stack = memory_.segment_at(thread.registers.sp)) {
        span = {std::min(span.begin, thread.registers.sp), std::max(span.end, stack->range.end)};
      }
    }
    return span;
  }

  std::optional<ErrorId> id_at(Address address) const {
    const std::uint32_t number = memory_.try_read<std::uint32_t>(address).value_or(0);
    const ErrorId id{number};
    const bool is_known = (number > 0 && number < NSIG) ||
                          (id >= ErrorId::internal && id <= ErrorId::compiler_arena_limit);
    return is_known ? std::optional(id) : std::nullopt;
  }

  /// Nothing unless the places hold a record that agrees with itself.
  std::optional<ErrorRecord> read_at(const ErrorPlaces& places) const {
    const auto pointer = [&](Address at) {
      return memory_.try_read<Address>(at).value_or(Address());
    };
    const std::optional<ErrorId> id = id_at(places.id);
    if (!id) return std::nullopt;
    ErrorRecord record{.id = *id, .thread = pointer(places.thread)};
    if (*id < ErrorId::internal) {
      record.on_stack = pointer(places.context);
      record.signal_frame = vm_.process().cpu->read_signal_frame(memory_, record.on_stack);
      if (!record.signal_frame || record.signal_frame->signal.number != static_cast<int>(*id)) {
        return std::nullopt;
      }
      return record;
    }
    if (!is_in_libjvm(pointer(places.file))) return std::nullopt;
    record.message = memory_.c_string(pointer(places.message), Limits::kNameBytes);
    record.detail = memory_.c_string(places.detail_text, Limits::kNameBytes);
    const std::string file = memory_.c_string(pointer(places.file), Limits::kNameBytes);
    record.source = fmt::format("{}:{}", file.substr(file.rfind('/') + 1),
                                memory_.read<std::int32_t>(places.line));
    record.size = memory_.read<std::uint64_t>(places.size);
    return record;
  }

  const Vm& vm_;
  const AddressSpace& memory_;
  Capability fields_;
};

}  // namespace

std::optional<ErrorRecord> read_error_record(const Vm& vm, const elf::NativeCode& code) {
  return ErrorReader(vm).read(code);
}

const OsThread* thread_with_stack_at(const Process& process, Address address) {
  const Segment* stack = process.memory.segment_at(address);
  const OsThread* nearest = nullptr;
  for (const OsThread& thread : process.threads) {
    const Address sp = thread.registers.sp;
    if (stack != nullptr && stack->range.contains(sp) && sp <= address &&
        (nearest == nullptr || sp > nearest->registers.sp)) {
      nearest = &thread;
    }
  }
  return nearest;
}

}  // namespace vmcore::hotspot
