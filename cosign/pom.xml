<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.splicesig</groupId>
    <artifactId>splicesig-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>cosign</artifactId>
  <description>Witness groups that seal batches together, and timestamps.</description>

  <properties>
    <api.none>false</api.none>
    <api.sources>org/splicesig/cosign/*.java</api.sources>
    <may.use>
      org.splicesig:grpc-service,
      org.splicesig:group,
      org.splicesig:witness-verify
    </may.use>
    <test.jitLevel>1</test.jitLevel>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.splicesig</groupId>
      <artifactId>grpc-service</artifactId>
    </dependency>
    <dependency>
      <groupId>org.splicesig</groupId>
      <artifactId>group</artifactId>
    </dependency>
    <dependency>
      <groupId>org.splicesig</groupId>
      <artifactId>witness-verify</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcpkix-jdk18on</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
