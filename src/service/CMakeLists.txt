millrace_folder(service/engine
                USES ${base} persist replication scheduler sql connectors/postgres connectors/sqlite)
