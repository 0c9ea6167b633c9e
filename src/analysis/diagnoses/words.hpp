#pragma once

#include "vmcore/analysis/diagnoses.hpp"

// How diagnoses and signatures name things.
namespace vmcore {

/// Replaces with # what varies from run to run: numbers, addresses and random hexadecimal names.
std::string without_numbers(const std::string& text);

enum class Line { left_out, kept };

/// A method, by a name that is the same in every run.
std::string name_java_site(const Frame& frame, Line line);

/// A thread's name in quotes, or "#31" if it has none.
std::string quote_thread(const JavaThread& thread);
std::string quote_thread_name(const std::string& name);
/// " in Cache.load(Cache.java:41)"; empty if the thread runs no Java code.
std::string in_site(const JavaThread& thread);

/// Some of a list of threads, by their indices.
class ThreadSet {
 public:
  ThreadSet(std::span<const JavaThread> threads, std::span<const std::size_t> members)
      : threads_(threads), members_(members) {}

  std::vector<std::string> names() const;
  /// "200 threads", or the name of the only one.
  std::string label() const;
  /// The first of those at the commonest site. The set must not be empty.
  const JavaThread& typical() const;

 private:
  std::span<const JavaThread> threads_;
  std::span<const std::size_t> members_;
};

/// "contention at a.Cache.load", for a signature.
std::string cause_at(std::string_view trouble, const JavaThread& thread);

/// A native frame's function, or else its place in its library.
std::string name_function(const Frame& frame);

/// `diagnosis`, with the crashed thread as the one that suffers.
Diagnosis of_crash(const CrashScene& scene, Diagnosis diagnosis);

/// "31.9 MiB of 32.0 MiB", or what is known of that.
std::string describe_use(const Gauge& gauge);

}  // namespace vmcore
