<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.splicesig</groupId>
    <artifactId>splicesig-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>race-tests</artifactId>
  <description>Lincheck scenarios. Every build compiles them, and tools/races runs them.</description>

  <properties>
    <!-- Lincheck runs one thread at a time, and on one processor the others do not spin. -->
    <test.jvm>
      -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:ActiveProcessorCount=1 -Dlincheck.logLevel=ERROR
      --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.util.function=ALL-UNNAMED
      --add-opens=java.base/java.util.concurrent=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED
      --add-opens=java.base/java.util.regex=ALL-UNNAMED
    </test.jvm>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.splicesig</groupId>
      <artifactId>cosign</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.splicesig</groupId>
      <artifactId>threshold-ecdsa</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.lincheck</groupId>
      <artifactId>lincheck</artifactId>
      <version>3.7</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The number of schedules is the caller's choice, and Lincheck reports hangs itself. -->
          <forkedProcessTimeoutInSeconds>0</forkedProcessTimeoutInSeconds>
          <systemPropertyVariables>
            <junit.jupiter.execution.timeout.default>1d</junit.jupiter.execution.timeout.default>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
