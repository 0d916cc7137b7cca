<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.splicesig</groupId>
    <artifactId>splicesig-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>grpc-client</artifactId>
  <description>The Java client of the gRPC service.</description>

  <properties>
    <api.none>false</api.none>
    <api.sources>org/splicesig/grpc/*.java</api.sources>
    <may.use>
      org.splicesig:history-tree,
      org.splicesig:sign-core,
      org.bouncycastle:bcprov-jdk18on,
      commons-io,
      com.fasterxml.jackson.core:jackson-core,
      org.splicesig:verify-queue,
      org.splicesig:proto,
      io.grpc:grpc-api,
      io.grpc:grpc-context,
      io.grpc:grpc-core,
      io.grpc:grpc-netty,
      io.grpc:grpc-protobuf,
      io.grpc:grpc-protobuf-lite,
      io.grpc:grpc-stub,
      io.grpc:grpc-util,
      io.netty,
      io.perfmark,
      com.google.*,
      org.codehaus.mojo:animal-sniffer-annotations
    </may.use>
    <may.use.covers.indirect>true</may.use.covers.indirect>
    <test.jitLevel>1</test.jitLevel>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.splicesig</groupId>
      <artifactId>verify-queue</artifactId>
    </dependency>
    <dependency>
      <groupId>org.splicesig</groupId>
      <artifactId>proto</artifactId>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-netty</artifactId>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-protobuf</artifactId>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-stub</artifactId>
    </dependency>
  </dependencies>
</project>
