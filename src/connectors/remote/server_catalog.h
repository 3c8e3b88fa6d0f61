#pragma once

#include <memory>
#include <string>
#include <vector>

#include "connectors/remote/session_pool.h"
#include "core/catalog.h"

namespace millrace::remote {

// The reading half of a SQL server's catalog.
class ServerCatalog : public Catalog {
 public:
  ServerCatalog(std::string server, const Literals& literals, SessionPool::MakeSession make);

  std::vector<std::string> databases(const Patience& patience) final;
  std::vector<std::string> tables(const std::string& database, const Patience& patience) final;
  std::shared_ptr<const TableProvider> load_table(const TableName& name,
                                                  const Patience& patience) final;

 private:
  Literals literals_;
  std::shared_ptr<SessionPool> pool_;
};

}  // namespace millrace::remote
