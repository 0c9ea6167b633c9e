// The exception that std::terminate was called for, by the Itanium C++ ABI.

#include <algorithm>
#include <csignal>
#include <set>

#include "analysis/crash/find_causes.hpp"
#include "analysis/crash/native_calls.hpp"
#include "base/only_match.hpp"

namespace vmcore {
namespace {

/// The ABI's __cxa_exception, which the thrown object follows.
struct ExceptionHeader {
  Address type;  ///< in one that std::rethrow_exception made, the object of the first throw
  std::array<Address, 3> handlers;
  Address next_caught;
  std::int32_t handler_count;
  std::int32_t handler_switch;
  std::array<Address, 4> search_results;
  std::uint64_t exception_class;
  std::array<Address, 3> for_the_unwinder;

  bool is_cxx() const {
    constexpr std::uint64_t kGnu = 0x474e5543432b2b;
    constexpr std::uint64_t kClang = 0x434c4e47432b2b;
    return exception_class >> 8 == kGnu || exception_class >> 8 == kClang;
  }
  bool is_rethrown() const { return (exception_class & 1) != 0; }
};

bool is_terminating(const CrashedThread& crashed) {
  if (crashed.crash.signal->number != SIGABRT) return false;
  const auto is_in = [&](std::string_view function) {
    return std::ranges::any_of(crashed.native_frames, [&](const Frame& frame) {
      return frame.symbol.starts_with(function);
    });
  };
  const auto caller = std::ranges::find_if(
      crashed.native_frames, [](const Frame& frame) { return plumbing_of(frame) != "libc"; });
  return !is_in("__cxa_pure_virtual") &&
         (is_in("std::terminate") || is_in("__cxxabiv1::__terminate") ||
          (caller != crashed.native_frames.end() && plumbing_of(*caller) == "the C++ runtime"));
}

/// The runtime catches it before it terminates, and keeps pointers to it in those frames.
std::optional<Address> find_caught_header(const CrashedThread& crashed) {
  constexpr std::uint64_t kSearchedBytes = 16U << 10;
  const AddressSpace& memory = crashed.process.memory;
  const Registers& registers = *crashed.crash.registers;
  std::vector<Address> words(registers.general.begin(), registers.general.end());
  const Frame* site = library_site(crashed.thread);
  const std::uint64_t bytes =
      std::min(kSearchedBytes, site != nullptr ? site->sp - registers.sp : kSearchedBytes);
  for (std::uint64_t at = 0; at < bytes; at += kWord)
    words.push_back(memory.try_read<Address>(registers.sp + at).value_or(Address()));
  std::set<Address> caught;
  std::set<Address> older;
  for (const Address word : words) {
    for (const std::uint64_t offset :
         {std::size_t{0}, offsetof(ExceptionHeader, exception_class), sizeof(ExceptionHeader)}) {
      const auto header = memory.try_read<ExceptionHeader>(word - offset);
      if (!header || !header->is_cxx() || header->handler_count == 0) continue;
      caught.insert(word - offset);
      if (header->next_caught != word - offset) older.insert(header->next_caught);
    }
  }
  OnlyMatch<Address> newest;
  for (const Address each : caught) {
    if (!older.contains(each)) newest.offer(each);
  }
  return newest.get();
}

std::string name_of_type(const CrashedThread& crashed, Address type_info) {
  const AddressSpace& memory = crashed.process.memory;
  const Address text = memory.try_read<Address>(type_info + kWord).value_or(Address());
  const std::string mangled = readable_text_at(memory, text, Limits::kNameBytes).value_or("");
  // A star marks a type of an anonymous namespace.
  return mangled.empty() ? ""
                         : elf::demangle_type(mangled.substr(mangled.starts_with('*') ? 1 : 0));
}

std::optional<std::string> what_of(const CrashedThread& crashed, Address object) {
  constexpr std::size_t kLongestText = 1U << 16;
  constexpr std::uint64_t kLongestGetter = 64;
  const Process& process = crashed.process;
  const auto word = [&](Address at) {
    return process.memory.try_read<Address>(at).value_or(Address());
  };
  // what() comes third in the vtable of std::exception, and mostly just returns a pointer.
  const Address what = word(word(object) + 2 * kWord);
  if (crashed.code.function_at(what).begin == what) {
    std::vector<Instruction> body = elf::Disassembler(process).in({what, what + kLongestGetter});
    const auto end = std::ranges::find_if(
        body, [](const Instruction& each) { return each.flow != ControlFlow::next; });
    if (end != body.end() && end->text.starts_with("ret")) {
      const auto text = process.cpu->result_of_getter(process.memory, {body.begin(), end}, object);
      if (text) return readable_text_at(process.memory, Address(*text), kLongestText);
    }
  }
  // A thrown string starts with a pointer to its text, and an exception has that after its vtable.
  const bool has_vtable = process.module_at(word(word(object) - kWord)) != nullptr &&
                          process.module_at(what) != nullptr;
  if (!has_vtable) {
    if (auto text = readable_text_at(process.memory, word(object), kLongestText)) return text;
  }
  return process.module_at(word(object)) != nullptr
             ? readable_text_at(process.memory, word(object + kWord), kLongestText)
             : std::nullopt;
}

}  // namespace

std::optional<CxxException> find_uncaught_exception(const CrashedThread& crashed) {
  if (!crashed.crash.registers || !is_terminating(crashed)) return std::nullopt;
  const std::optional<Address> caught = find_caught_header(crashed);
  if (!caught) return std::nullopt;
  const AddressSpace& memory = crashed.process.memory;
  const auto header = memory.read<ExceptionHeader>(*caught);
  const Address object = header.is_rethrown() ? header.type : *caught + sizeof header;
  return CxxException{name_of_type(crashed, memory.pointer(object - sizeof header)),
                      what_of(crashed, object)};
}

}  // namespace vmcore
