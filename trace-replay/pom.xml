<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.splicesig</groupId>
    <artifactId>splicesig-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>trace-replay</artifactId>
  <description>Replays message traces across federated servers, to size their capacity.</description>

  <properties>
    <api.none>false</api.none>
    <api.sources>org/splicesig/replay/*.java,org/splicesig/replay/result/*.java,org/splicesig/replay/trace/*.java</api.sources>
    <may.use>
      org.splicesig:grpc-client,
      com.fasterxml.jackson.core:jackson-core,
      com.github.luben:zstd-jni,
      com.google.re2j:re2j,
      org.apache.commons:commons-csv,
      org.hdrhistogram,
      it.unimi.dsi:fastutil-core
    </may.use>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.splicesig</groupId>
      <artifactId>grpc-client</artifactId>
    </dependency>
    <dependency>
      <groupId>org.splicesig</groupId>
      <artifactId>grpc-service</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-csv</artifactId>
      <version>1.14.1</version>
    </dependency>
    <dependency>
      <groupId>com.github.luben</groupId>
      <artifactId>zstd-jni</artifactId>
      <version>1.5.7-6</version>
    </dependency>
    <dependency>
      <groupId>com.google.re2j</groupId>
      <artifactId>re2j</artifactId>
      <version>1.8</version>
    </dependency>
    <dependency>
      <groupId>org.hdrhistogram</groupId>
      <artifactId>HdrHistogram</artifactId>
      <version>2.2.2</version>
    </dependency>
    <dependency>
      <groupId>it.unimi.dsi</groupId>
      <artifactId>fastutil-core</artifactId>
      <version>8.5.18</version>
    </dependency>
    <dependency>
      <groupId>software.amazon.cryptools</groupId>
      <artifactId>AmazonCorrettoCryptoProvider</artifactId>
      <classifier>${accp.classifier}</classifier>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <version>4.53.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
