#pragma once

#include <stdexcept>
#include <string>

#include "vmcore/base/address.hpp"
#include "vmcore/base/finding_kind.hpp"

namespace vmcore {

/// The base of every error this library throws.
class Error : public std::runtime_error {
 public:
  Error(FindingKind kind, const std::string& message) : runtime_error(message), kind_(kind) {}
  FindingKind kind() const { return kind_; }

 private:
  FindingKind kind_;
};

/// The question is wrong: an unknown class, field, option or address.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// The input is unreadable or unsupported. The message names the cause and the remedy.
class InputError : public Error {
 public:
  using Error::Error;
};

/// Data in the dump is not what it must be.
class CorruptData : public Error {
 public:
  CorruptData(Address address, const std::string& message)
      : CorruptData(FindingKind::corrupt_data, address, message) {}
  Address address() const { return address_; }

 protected:
  CorruptData(FindingKind kind, Address address, const std::string& message)
      : Error(kind, message), address_(address) {}

 private:
  Address address_;
};

/// The process had this memory but the core lacks it, which says nothing about the process.
class MissingMemory : public CorruptData {
 public:
  MissingMemory(Address address, const std::string& message)
      : CorruptData(FindingKind::missing_memory, address, message) {}

 protected:
  MissingMemory(FindingKind kind, Address address, const std::string& message)
      : CorruptData(kind, address, message) {}
};

/// The VM does not keep the name by which something is looked for.
class MissingName : public MissingMemory {
 public:
  MissingName(Address address, const std::string& message)
      : MissingMemory(FindingKind::missing_field, address, message) {}
};

}  // namespace vmcore
