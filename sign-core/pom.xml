<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.splicesig</groupId>
    <artifactId>splicesig-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>sign-core</artifactId>
  <description>The signature format, keys, sealers, SignQueue and the standalone verifier.</description>

  <properties>
    <api.none>false</api.none>
    <api.sources>org/splicesig/*.java,org/splicesig/keys/*.java</api.sources>
    <may.use>
      org.splicesig:history-tree,
      org.bouncycastle:bcprov-jdk18on,
      commons-io,
      com.fasterxml.jackson.core:jackson-core,
      software.amazon.cryptools
    </may.use>
    <may.use.covers.indirect>true</may.use.covers.indirect>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.google.errorprone</groupId>
      <artifactId>error_prone_annotations</artifactId>
      <version>2.42.0</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.splicesig</groupId>
      <artifactId>history-tree</artifactId>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcprov-jdk18on</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
    <dependency>
      <groupId>commons-io</groupId>
      <artifactId>commons-io</artifactId>
      <version>2.20.0</version>
    </dependency>
    <dependency>
      <groupId>software.amazon.cryptools</groupId>
      <artifactId>AmazonCorrettoCryptoProvider</artifactId>
      <classifier>${accp.classifier}</classifier>
      <optional>true</optional>
      <scope>runtime</scope>
    </dependency>
    <!-- The codec works in place on byte arrays; tests hold it to protobuf's own. -->
    <dependency>
      <groupId>org.splicesig</groupId>
      <artifactId>proto</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Tests turn vector hashing on and off themselves, so no trial may run beside them. -->
          <argLine>
            ${test.jvm} --add-exports=java.base/jdk.internal.module=ALL-UNNAMED -Dsplicesig.vectors=false
          </argLine>
        </configuration>
        <executions>
          <execution>
            <id>without-accp</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>both-providers</groups>
              <reportNameSuffix>without-accp</reportNameSuffix>
              <classpathDependencyExcludes>
                <exclude>software.amazon.cryptools:AmazonCorrettoCryptoProvider</exclude>
              </classpathDependencyExcludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
