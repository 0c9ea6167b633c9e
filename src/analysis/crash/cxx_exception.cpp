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

/// Whether the function that called abort() is the handler, or the rarely run part that it jumps
/// to.
bool is_in_terminate_handler(const CrashedThread& crashed, Address handler) {
  const auto caller = std::ranges::find_if(
      crashed.native_frames, [](const Frame& frame) { return plumbing_of(frame) != "libc"; });
  if (caller == crashed.native_frames.end()) return false;
  const AddressRange aborting = crashed.code.function_at(caller->pc - 1);
  return aborting.begin == handler ||
         std::ranges::any_of(NativeFunction(crashed.process, crashed.code, handler).instructions(),
                             [&](const Instruction& each) {
                               return each.flow == ControlFlow::jump &&
                                      aborting.contains(each.target);
                             });
}

/// A program may also abort, or terminate, in a block that has caught the exception.
bool is_uncaught(const CrashedThread& crashed, const ExceptionHeader& header) {
  const auto is_in = [&](std::string_view function) {
    return std::ranges::any_of(crashed.native_frames, [&](const Frame& frame) {
      return frame.native().symbol.starts_with(function);
    });
  };
  constexpr std::array kThrowing{"__cxa_throw",          "__cxa_rethrow",
                                 "__cxa_call_terminate", "__clang_call_terminate",
                                 "__gxx_personality",    "std::rethrow_exception"};
  if (std::ranges::any_of(kThrowing, is_in)) return true;
  if (is_in("std::terminate")) return false;
  // The runtime is linked into a stripped library, or its file is missing.
  const bool lacks_runtime = !crashed.native_frames.empty() &&
                             crashed.native_frames.front().native().symbol.empty() &&
                             plumbing_of(crashed.native_frames.front()) == "the C++ runtime";
  return lacks_runtime || is_in_terminate_handler(crashed, header.handlers.back());
}

/// The runtime catches it before it terminates, and keeps pointers to it in those frames.
std::optional<Address> find_caught_header(const CrashedThread& crashed) {
  constexpr std::uint64_t kSearchedBytes = 16U << 10;
  const AddressSpace& memory = crashed.process.memory;
  const Registers& registers = *crashed.crash.registers;
  std::vector<Address> words(registers.general.begin(), registers.general.end());
  const Frame* site = library_site(crashed.thread);
  const std::uint64_t bytes = std::min(
      kSearchedBytes,
      site != nullptr && !site->native().symbol.empty() ? site->sp - registers.sp : kSearchedBytes);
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

/// The type, and the bases that start where it does.
std::vector<std::string> lineage_of(const CrashedThread& crashed, Address type_info) {
  constexpr std::size_t kMostBases = 16;
  const Process& process = crashed.process;
  const auto word = [&](Address at) {
    return process.memory.try_read<Address>(at).value_or(Address());
  };
  std::vector<std::string> names;
  while (names.size() < kMostBases && process.module_at(type_info) != nullptr) {
    names.push_back(name_of_type(crashed, type_info));
    const std::string kind = name_of_type(crashed, word(word(type_info) - kWord));
    if (kind.ends_with("__si_class_type_info")) {
      type_info = word(type_info + 2 * kWord);
    } else {
      const bool is_at_start =
          kind.ends_with("__vmi_class_type_info") && word(type_info + 4 * kWord).value() >> 8 == 0;
      type_info = is_at_start ? word(type_info + 3 * kWord) : Address();
    }
  }
  return names;
}

/// Where the text is that what() returns, if it only returns a constant or a member.
Address result_of_what(const CrashedThread& crashed, Address object) {
  constexpr std::uint64_t kLongestGetter = 64;
  const Process& process = crashed.process;
  const auto word = [&](Address at) {
    return process.memory.try_read<Address>(at).value_or(Address());
  };
  // It comes after the two destructors.
  const Address what = word(word(object) + 2 * kWord);
  const std::vector<Instruction> body =
      elf::Disassembler(process).in({what, what + kLongestGetter});
  const auto end = std::ranges::find_if(
      body, [](const Instruction& each) { return each.flow != ControlFlow::next; });
  if (end == body.end()) return {};
  const Address result(
      process.cpu->result_of_getter(process.memory, {body.begin(), end}, object).value_or(0));
  if (end->text.starts_with("ret")) return result;
  // Code that is not optimized calls c_str(), and a std::string starts with what that returns.
  return crashed.code.import_called_by(*end).ends_with("5c_strEv") ? word(result) : Address();
}

std::optional<std::string> what_of(const CrashedThread& crashed, Address object,
                                   Address type_info) {
  constexpr std::size_t kLongestText = 1U << 16;
  const AddressSpace& memory = crashed.process.memory;
  const std::vector<std::string> lineage = lineage_of(crashed, type_info);
  if (lineage.empty()) return std::nullopt;
  // Any other member of any other type may be a secret.
  const std::string& type = lineage.front();
  const bool is_text = type == "char const*" || type == "char*" ||
                       type.starts_with("std::__cxx11::basic_string<char,");
  if (is_text) return readable_text_at(memory, memory.pointer(object), kLongestText);
  if (std::ranges::count(lineage, "std::exception") == 0) return std::nullopt;
  return readable_text_at(memory, result_of_what(crashed, object), kLongestText);
}

}  // namespace

std::optional<CxxException> find_uncaught_exception(const CrashedThread& crashed) {
  if (!crashed.crash.registers || crashed.crash.signal->number != SIGABRT) return std::nullopt;
  const std::optional<Address> caught = find_caught_header(crashed);
  if (!caught) return std::nullopt;
  const AddressSpace& memory = crashed.process.memory;
  const auto header = memory.read<ExceptionHeader>(*caught);
  if (!is_uncaught(crashed, header)) return std::nullopt;
  const Address object = header.is_rethrown() ? header.type : *caught + sizeof header;
  const Address type_info = memory.pointer(object - sizeof header);
  return CxxException{name_of_type(crashed, type_info), what_of(crashed, object, type_info)};
}

}  // namespace vmcore
