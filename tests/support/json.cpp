#include "tests/support/json.h"

#include <rapidjson/document.h>
#include <rapidjson/pointer.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <stdexcept>

namespace profkit {

std::string json_at(const std::string& text, const char* pointer) {
  rapidjson::Document document;
  document.Parse<rapidjson::kParseValidateEncodingFlag | rapidjson::kParseFullPrecisionFlag>(text.c_str());
  const rapidjson::Value* const value = document.HasParseError() ? nullptr : rapidjson::Pointer(pointer).Get(document);
  if (value == nullptr) throw std::runtime_error("there is no JSON with " + std::string(pointer) + " in: " + text);
  rapidjson::StringBuffer compact;
  rapidjson::Writer<rapidjson::StringBuffer> writer(compact);
  value->Accept(writer);
  return compact.GetString();
}

}  // namespace profkit
