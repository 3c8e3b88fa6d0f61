import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Date;
import java.sql.DriverManager;
import java.sql.JDBCType;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;

/** Drives the tables of shop.sql through JDBC. Takes the service's port, and prints what fails. */
final class JdbcChecks {
  private static final String ENDLESS =
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) ";
  private static final int INTERRUPTED = 1317;
  private static final String NAME = "it's é😀\\";
  private static final byte[] RAW = {0, -1, '\''};
  private static final Timestamp MADE = Timestamp.valueOf("2024-03-09 21:00:00.5");

  private static int failures;

  private final Connection connection;
  private final DatabaseMetaData meta;
  private final String database;

  private interface Check {
    void run(JdbcChecks checks) throws SQLException;
  }

  private JdbcChecks(Connection connection) throws SQLException {
    this.connection = connection;
    meta = connection.getMetaData();
    database = connection.getCatalog();
  }

  public static void main(String[] arguments) {
    String server = "jdbc:mariadb://127.0.0.1:" + arguments[0] + "/";
    for (String database : List.of("shop", "src.public")) {
      for (boolean onServer : new boolean[] {false, true}) {
        run(server + database + "?useServerPrepStmts=" + onServer, JdbcChecks::tables,
            JdbcChecks::columns, JdbcChecks::keys, JdbcChecks::absentThings,
            JdbcChecks::resultTypes, JdbcChecks::values, JdbcChecks::parameters);
      }
    }
    run(server + "shop?useServerPrepStmts=true", JdbcChecks::session, JdbcChecks::switchCatalog,
        JdbcChecks::streamAndCancel, JdbcChecks::timeOut);
    System.exit(failures == 0 ? 0 : 1);
  }

  private static void run(String url, Check... checks) {
    for (Check check : checks) {
      try (Connection connection = DriverManager.getConnection(url, "root", "")) {
        check.run(new JdbcChecks(connection));
      } catch (SQLException | AssertionError failure) {
        failures++;
        System.out.println(url);
        failure.printStackTrace(System.out);
      }
    }
  }

  private static void expect(Object wanted, Object found) {
    if (!Objects.deepEquals(wanted, found)) {
      throw new AssertionError("wanted " + wanted + ", found " + found);
    }
  }

  /** The given columns, with cells joined by "|" and rows by "; ". */
  private static String text(ResultSet rows, String... columns) throws SQLException {
    StringJoiner all = new StringJoiner("; ");
    try (rows) {
      while (rows.next()) {
        StringJoiner row = new StringJoiner("|");
        for (String column : columns) {
          row.add(rows.getString(column));
        }
        all.add(row.toString());
      }
    }
    return all.toString();
  }

  private boolean isCopy() {
    return "shop".equals(database);
  }

  private void tables() throws SQLException {
    expect(true, text(meta.getCatalogs(), "TABLE_CAT").contains(database));
    expect("SYSTEM VIEW; TABLE; VIEW", text(meta.getTableTypes(), "TABLE_TYPE"));
    expect("kinds|TABLE; order_lines|TABLE; orderxlines|TABLE",
        text(meta.getTables(database, null, "%", new String[] {"TABLE", "VIEW"}),
            "TABLE_NAME", "TABLE_TYPE"));
    // An empty catalog name means the current one.
    expect("order_lines; orderxlines",
        text(meta.getTables("", null, "order_lines", null), "TABLE_NAME"));
    String escaped = "order" + meta.getSearchStringEscape() + "_lines";
    expect("order_lines", text(meta.getTables(null, null, escaped, null), "TABLE_NAME"));
  }

  private void columns() throws SQLException {
    List<String> types = new ArrayList<>();
    try (ResultSet rows = meta.getColumns(database, null, "kinds", "%")) {
      while (rows.next()) {
        types.add(JDBCType.valueOf(rows.getInt("DATA_TYPE")) + " " + rows.getString("TYPE_NAME"));
      }
    }
    expect(List.of("BIGINT BIGINT", "BIT BIT", "DECIMAL DECIMAL", "REAL FLOAT", "DOUBLE DOUBLE",
        "DATE DATE", "TIME TIME", "TIMESTAMP DATETIME", "TIMESTAMP TIMESTAMP",
        "LONGVARBINARY BLOB", "OTHER JSON", "LONGVARCHAR TEXT"), types);
    expect("id|1|19|0|0; price|3|10|2|1; made|8|26|null|1",
        String.join("; ", sizeOf("id"), sizeOf("price"), sizeOf("made")));
    expect(true, text(meta.getTypeInfo(), "TYPE_NAME").contains("DECIMAL"));
  }

  private String sizeOf(String column) throws SQLException {
    return text(meta.getColumns(database, null, "kinds", column),
        "COLUMN_NAME", "ORDINAL_POSITION", "COLUMN_SIZE", "DECIMAL_DIGITS", "NULLABLE");
  }

  private void keys() throws SQLException {
    expect("line|2|PRIMARY; order_id|1|PRIMARY",
        text(meta.getPrimaryKeys(database, null, "order_lines"),
            "COLUMN_NAME", "KEY_SEQ", "PK_NAME"));
    expect("", text(meta.getPrimaryKeys(database, null, "orderxlines"), "COLUMN_NAME"));
    expect("PRIMARY|0|order_id|A; PRIMARY|0|line|A"
        + (isCopy() ? "; by_item|1|item|D; by_item|1|line|A" : ""),
        text(meta.getIndexInfo(database, null, "order_lines", false, true),
            "INDEX_NAME", "NON_UNIQUE", "COLUMN_NAME", "ASC_OR_DESC"));
    expect("id", text(meta.getBestRowIdentifier(database, null, "kinds",
        DatabaseMetaData.bestRowSession, false), "COLUMN_NAME"));
  }

  private void absentThings() throws SQLException {
    for (ResultSet rows : List.of(
        meta.getSchemas(),
        meta.getImportedKeys(database, null, "order_lines"),
        meta.getExportedKeys(database, null, "order_lines"),
        meta.getCrossReference(database, null, "kinds", database, null, "order_lines"),
        meta.getProcedures(database, null, "%"),
        meta.getProcedureColumns(database, null, "%", "%"),
        meta.getFunctions(database, null, "%"),
        meta.getFunctionColumns(database, null, "%", "%"),
        meta.getTablePrivileges(database, null, "kinds"),
        meta.getColumnPrivileges(database, null, "kinds", "%"),
        meta.getVersionColumns(database, null, "kinds"),
        meta.getPseudoColumns(database, null, "kinds", "%"),
        meta.getUDTs(database, null, "%", null),
        meta.getSuperTables(database, null, "%"),
        meta.getSuperTypes(database, null, "%"),
        meta.getAttributes(database, null, "%", "%"))) {
      expect(false, rows.next());
    }
  }

  private static List<String> typesOf(ResultSetMetaData columns) throws SQLException {
    List<String> types = new ArrayList<>();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      types.add(JDBCType.valueOf(columns.getColumnType(i)).getName());
    }
    return types;
  }

  private void resultTypes() throws SQLException {
    List<String> wanted = List.of("BIGINT", "BIT", "DECIMAL", "REAL", "DOUBLE", "DATE", "TIME",
        "TIMESTAMP", "TIMESTAMP", "VARBINARY", "VARCHAR", "VARCHAR");
    try (PreparedStatement query = connection.prepareStatement("SELECT * FROM kinds WHERE 0")) {
      expect(wanted, typesOf(query.getMetaData()));
      ResultSetMetaData columns = query.executeQuery().getMetaData();
      expect(wanted, typesOf(columns));
      expect(List.of(database, "kinds", "price", 10, 2),
          List.of(columns.getCatalogName(3), columns.getTableName(3), columns.getColumnName(3),
              columns.getPrecision(3), columns.getScale(3)));
    }
    try (PreparedStatement query =
        connection.prepareStatement("SELECT count(*), avg(id), max(name) FROM kinds")) {
      expect(List.of("BIGINT", "DOUBLE", "VARCHAR"), typesOf(query.executeQuery().getMetaData()));
    }
  }

  private void values() throws SQLException {
    try (PreparedStatement query = connection.prepareStatement("SELECT * FROM kinds ORDER BY id");
        ResultSet rows = query.executeQuery()) {
      rows.next();
      Object[] wanted = {1L, true, new BigDecimal("9.50"), 0.5f, 0.1, Date.valueOf("2024-03-09"),
          LocalTime.parse("21:00:00.5"), MADE, Timestamp.valueOf("2024-03-09 21:00:00"), RAW,
          "{\"a\": 1}", NAME};
      for (int i = 0; i < wanted.length; i++) {
        boolean isTime = wanted[i] instanceof LocalTime;
        expect(wanted[i], isTime ? rows.getObject(i + 1, LocalTime.class) : rows.getObject(i + 1));
      }
      rows.next();
      for (int column = 2; column < wanted.length; column++) {
        expect(null, rows.getObject(column));
      }
    }
  }

  private void parameters() throws SQLException {
    Object[][] columnsAndValues = {
        {"id", (byte) 1}, {"id", (short) 1}, {"id", 1}, {"id", 1L}, {"flag", true},
        {"price", new BigDecimal("9.500")}, {"ratio", 0.5f}, {"weight", 0.1},
        {"day", Date.valueOf("2024-03-09")}, {"day", LocalDate.parse("2024-03-09")},
        {"clock", LocalTime.parse("21:00:00.5")}, {"made", MADE}, {"made", MADE.toLocalDateTime()},
        {"seen", LocalDateTime.parse("2024-03-09T21:00:00")}, {"raw", RAW},
        {"raw", new ByteArrayInputStream(RAW)}, {"name", NAME}};
    for (Object[] each : columnsAndValues) {
      try (PreparedStatement query = connection.prepareStatement(
          "SELECT '" + each[0] + "' AS found FROM kinds WHERE " + each[0] + " = ?")) {
        query.setObject(1, each[1]);
        expect(each[0], text(query.executeQuery(), "found"));
      }
    }
    try (PreparedStatement query =
        connection.prepareStatement("SELECT id FROM kinds WHERE price IS ? OR name = ?")) {
      expect(2, query.getParameterMetaData().getParameterCount());
      query.setNull(1, Types.DECIMAL);
      query.setString(2, "none");
      expect("2", text(query.executeQuery(), "id"));
      query.setInt(1, 0);
      query.setCharacterStream(2, new StringReader(NAME));
      expect("1", text(query.executeQuery(), "id"));
    }
  }

  private void session() throws SQLException {
    expect(true, connection.isValid(10));
    connection.setReadOnly(true);
    connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    expect(Connection.TRANSACTION_READ_COMMITTED, connection.getTransactionIsolation());
    connection.setAutoCommit(false);
    expect(false, connection.getAutoCommit());
    Savepoint savepoint = connection.setSavepoint();
    connection.rollback(savepoint);
    connection.releaseSavepoint(savepoint);
    connection.commit();
    try (Statement statement = connection.createStatement()) {
      statement.setMaxRows(2);
      expect("1; 2", text(statement.executeQuery(ENDLESS + "SELECT i FROM n"), "i"));
      expect(null, statement.getWarnings());
    }
  }

  private void switchCatalog() throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("SWITCH src");
    }
    connection.setCatalog("public");
    expect("public", text(meta.getTables(null, null, "kinds", null), "TABLE_CAT"));
    connection.setCatalog("internal.shop");
    expect("shop", text(meta.getTables(null, null, "kinds", null), "TABLE_CAT"));
  }

  private void streamAndCancel() throws SQLException {
    try (PreparedStatement query =
        connection.prepareStatement(ENDLESS + "SELECT i, hex(zeroblob(500)) FROM n")) {
      query.setFetchSize(100);
      ResultSet rows = query.executeQuery();
      for (long i = 1; i <= 2000; i++) {
        rows.next();
        expect(i, rows.getObject(1));
      }
      query.cancel();
    }
    try (Statement statement = connection.createStatement()) {
      CompletableFuture<Integer> error = CompletableFuture.supplyAsync(() -> errorOf(statement));
      while (!error.isDone()) {
        statement.cancel();
      }
      expect(INTERRUPTED, error.join());
    }
    expect(true, connection.isValid(10));
  }

  private static int errorOf(Statement statement) {
    try {
      statement.execute(ENDLESS + "SELECT count(*) FROM n");
      return 0;
    } catch (SQLException error) {
      return error.getErrorCode();
    }
  }

  private void timeOut() throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(1);
      statement.execute(ENDLESS + "SELECT count(*) FROM n");
      throw new AssertionError("an endless query ended");
    } catch (SQLTimeoutException error) {
      expect(INTERRUPTED, error.getErrorCode());
    }
    expect(true, connection.isValid(10));
  }
}
