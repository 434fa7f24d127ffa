PRAGMA application_id = 1129665612;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE days (crowd TEXT, day INTEGER, n INTEGER, PRIMARY KEY (crowd, day)) WITHOUT ROWID;
INSERT INTO "days" VALUES('901fac08e3b464b12fab1d04',18414,2);
INSERT INTO "days" VALUES('bcf89cba730a680e172a3814',18414,1);
CREATE TABLE facts (
    version INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, rank INTEGER, tags TEXT,
    crowd TEXT, crowd_group TEXT, member TEXT, day INTEGER, body TEXT NOT NULL
);
INSERT INTO "facts" VALUES(1,'meedition',0,NULL,NULL,NULL,NULL,NULL,'terms 1, stems 3.1.0, tantivy');
INSERT INTO "facts" VALUES(5,'si2cbe50f1c343cab002e61cf3',-11901,'["si648463457e6fac49e7336748", "sibcf89cba730a680e172a3814"]','bcf89cba730a680e172a3814','0example.org','2c7ce84d755c03b60d9ad46d',18414,'{"id":"2cbe50f1c343cab002e61cf3","page_id":"28f54c0f3eac8bd8e2fb45a9","position":0,"picture":{"page_url":"https://example.org/old","captured_at":"2020-06-01T00:00:00Z","url":"https://example.org/b%C3%A2teau.jpg","urls":["https://example.org/b%C3%A2teau.jpg"],"caption":"A barge","caption_score":0.9,"captions":[],"role":"content","keywords":[],"no_ai":false,"models":{}},"content":"bcf89cba730a680e172a3814","pair":"648463457e6fac49e7336748","has_thumbnail":false}');
INSERT INTO "facts" VALUES(6,'siea0be83f01ca36216671725e',-10000,'["si0b18f8409b8c4da368d28e41", "si901fac08e3b464b12fab1d04", "sia71976a11160580903b4ef71"]','901fac08e3b464b12fab1d04','0example.org','224bcc051012d79300d99f8a',18414,'{"id":"ea0be83f01ca36216671725e","page_id":"d3a45219cfbe1c52db0259e8","position":0,"picture":{"page_url":"https://example.org/b","captured_at":"2020-06-01T00:00:00Z","url":"https://example.org/mill.jpg","urls":["https://example.org/mill.jpg"],"captions":[],"role":"content","is_photo":true,"photo_score":0.9,"width":800,"height":600,"format":"jpeg","sha256":"901fac08e3b464b12fab1d04624a51901b851f15f30119bc3458428505030545","keywords":[],"no_ai":false,"models":{}},"content":"901fac08e3b464b12fab1d04","pair":"0b18f8409b8c4da368d28e41","has_thumbnail":true}');
INSERT INTO "facts" VALUES(13,'pa28f54c0f3eac8bd8e2fb45a9',0,'["pa030ad78517b034c5f34df95b", "pa3e7ec472ec495269b3cca6d1", "pa569504fe113bddbdda9ed819", "pa62753d8a39d23c8d198ae608", "pa6b2d09e8253c6c4052b097e4", "papresent"]',NULL,NULL,NULL,NULL,'{"seen_at":"2020-06-01T00:00:00Z","revision":1,"page":{"schema_version":1,"url":"https://example.org/old","base_url":"https://example.org/old","html":"62753d8a39d23c8d198ae6086a0daa4754e62d713047ca8ee35e3d233b27a08e","captured_at":"2020-06-01T00:00:00Z","capture":{"file":"a.warc","offset":0,"captured_at":"2020-06-01T00:00:00Z"},"source":"test","depth":0,"no_ai":false,"images":[{"position":0,"url":"https://example.org/b%C3%A2teau.jpg","no_ai":false}]},"digest":"26af77f85492d57d3fbed212","sightings":[["2cbe50f1c343cab002e61cf3","648463457e6fac49e7336748","bcf89cba730a680e172a3814"]],"complete":true,"former":[],"litter":[]}');
INSERT INTO "facts" VALUES(14,'pad3a45219cfbe1c52db0259e8',0,'["pa3e7ec472ec495269b3cca6d1", "pa569504fe113bddbdda9ed819", "pa6b2d09e8253c6c4052b097e4", "pa893a71ec7c9018f3d96c8fb4", "pae32be654f12c9191baac2662", "papresent"]',NULL,NULL,NULL,NULL,'{"seen_at":"2020-06-01T00:00:00Z","revision":1,"page":{"schema_version":1,"url":"https://example.org/b","base_url":"https://example.org/b","html":"893a71ec7c9018f3d96c8fb49c6552327df7b64555c04b1ae30e0addfe0c6eb3","captured_at":"2020-06-01T00:00:00Z","source":"test","depth":0,"no_ai":false,"images":[{"position":0,"url":"https://example.org/mill.jpg","sha256":"901fac08e3b464b12fab1d04624a51901b851f15f30119bc3458428505030545","no_ai":false}]},"digest":"96c6c3960f91cf481c14ae22","sightings":[["ea0be83f01ca36216671725e","0b18f8409b8c4da368d28e41","901fac08e3b464b12fab1d04"]],"complete":true,"former":[],"litter":[]}');
INSERT INTO "facts" VALUES(16,'im2bb80d537b1da3e38bd30361',0,NULL,NULL,NULL,NULL,NULL,'{"content":"2bb80d537b1da3e38bd30361","members":[],"placeholder":false,"settled":true}');
INSERT INTO "facts" VALUES(17,'im901fac08e3b464b12fab1d04',0,NULL,NULL,NULL,NULL,NULL,'{"content":"901fac08e3b464b12fab1d04","members":[],"placeholder":false,"settled":true}');
INSERT INTO "facts" VALUES(18,'imbcf89cba730a680e172a3814',0,NULL,NULL,NULL,NULL,NULL,'{"content":"bcf89cba730a680e172a3814","members":[],"placeholder":false,"settled":true}');
INSERT INTO "facts" VALUES(19,'coa71976a11160580903b4ef71',0,NULL,NULL,NULL,NULL,NULL,'{"correction":{"caption":"A windmill"},"made_at":"2027-01-02T11:48:34.052090Z","had_bytes":true}');
INSERT INTO "facts" VALUES(20,'co901fac08e3b464b12fab1d04',0,NULL,NULL,NULL,NULL,NULL,'{"correction":{"caption":"A windmill"},"made_at":"2027-01-02T11:48:34.052090Z","had_bytes":true}');
INSERT INTO "facts" VALUES(22,'ke901fac08e3b464b12fab1d04',0,NULL,NULL,NULL,NULL,NULL,'{"version":"v1","keywords":[{"word":"sail","score":0.9}]}');
INSERT INTO "facts" VALUES(24,'tocef17db46f65ad0ef9abd775',0,'["to4ccaab1d253883fdda494ce8"]',NULL,NULL,NULL,NULL,'');
INSERT INTO "facts" VALUES(25,'to2bb80d537b1da3e38bd30361',0,'["to4ccaab1d253883fdda494ce8"]',NULL,NULL,NULL,NULL,'');
INSERT INTO "facts" VALUES(29,'si270c9f72a76a8fea47148981',-11901,'["si0b18f8409b8c4da368d28e41", "si901fac08e3b464b12fab1d04", "sia71976a11160580903b4ef71"]','901fac08e3b464b12fab1d04','0example.org','6d99cc2b7a278cb37964d91f',18414,'{"id":"270c9f72a76a8fea47148981","page_id":"4e6cb452ae5127067897076a","position":0,"picture":{"page_url":"https://example.org/a","captured_at":"2020-06-01T00:00:00Z","url":"https://example.org/mill.jpg","urls":["https://example.org/mill.jpg"],"caption":"A tower","caption_score":0.9,"captions":[],"role":"content","is_photo":true,"photo_score":0.9,"width":800,"height":600,"format":"jpeg","sha256":"901fac08e3b464b12fab1d04624a51901b851f15f30119bc3458428505030545","keywords":[],"no_ai":false,"models":{}},"content":"901fac08e3b464b12fab1d04","pair":"0b18f8409b8c4da368d28e41","has_thumbnail":true}');
INSERT INTO "facts" VALUES(32,'li2bb80d537b1da3e38bd30361aa855686bde0eacd7162fef6a25fe97bf527a25b',0,NULL,NULL,NULL,NULL,NULL,'');
INSERT INTO "facts" VALUES(33,'pa4e6cb452ae5127067897076a',0,'["pa3e7ec472ec495269b3cca6d1", "pa569504fe113bddbdda9ed819", "pa6b2d09e8253c6c4052b097e4", "pa8b942657376af3cb61669f2d", "pae1a8a3c4071fcfc84f05910e", "papresent"]',NULL,NULL,NULL,NULL,'{"seen_at":"2020-06-01T00:00:00Z","revision":2,"page":{"schema_version":1,"url":"https://example.org/a","base_url":"https://example.org/a","html":"e1a8a3c4071fcfc84f05910ec0e730921bcc16b59a777f8f605199288aae447c","captured_at":"2020-06-01T00:00:00Z","source":"test","depth":0,"no_ai":false,"images":[{"position":0,"url":"https://example.org/mill.jpg","sha256":"901fac08e3b464b12fab1d04624a51901b851f15f30119bc3458428505030545","no_ai":false}]},"digest":"49101023e8021aeb9311a0b3","sightings":[["270c9f72a76a8fea47148981","0b18f8409b8c4da368d28e41","901fac08e3b464b12fab1d04"]],"complete":true,"former":[],"litter":[]}');
INSERT INTO "facts" VALUES(34,'to867b6ccc2e1f2665733b8ff5',0,'["tob41765e7ebf61ad93bb831b8"]',NULL,NULL,NULL,NULL,'');
INSERT INTO "facts" VALUES(36,'tod489fa3ca0cd074ac332cfce',0,'["toceb81d59fcccd8e8577fe3a3"]',NULL,NULL,NULL,NULL,'');
INSERT INTO "facts" VALUES(37,'meremoval',0,NULL,NULL,NULL,NULL,NULL,'e6173fe088f54e30bcfdeb04a35d86e9');
CREATE TABLE tags (tag TEXT, rank INTEGER, key TEXT, PRIMARY KEY (tag, rank, key)) WITHOUT ROWID;
INSERT INTO "tags" VALUES('pa030ad78517b034c5f34df95b',0,'pa28f54c0f3eac8bd8e2fb45a9');
INSERT INTO "tags" VALUES('pa3e7ec472ec495269b3cca6d1',0,'pa28f54c0f3eac8bd8e2fb45a9');
INSERT INTO "tags" VALUES('pa3e7ec472ec495269b3cca6d1',0,'pa4e6cb452ae5127067897076a');
INSERT INTO "tags" VALUES('pa3e7ec472ec495269b3cca6d1',0,'pad3a45219cfbe1c52db0259e8');
INSERT INTO "tags" VALUES('pa569504fe113bddbdda9ed819',0,'pa28f54c0f3eac8bd8e2fb45a9');
INSERT INTO "tags" VALUES('pa569504fe113bddbdda9ed819',0,'pa4e6cb452ae5127067897076a');
INSERT INTO "tags" VALUES('pa569504fe113bddbdda9ed819',0,'pad3a45219cfbe1c52db0259e8');
INSERT INTO "tags" VALUES('pa62753d8a39d23c8d198ae608',0,'pa28f54c0f3eac8bd8e2fb45a9');
INSERT INTO "tags" VALUES('pa6b2d09e8253c6c4052b097e4',0,'pa28f54c0f3eac8bd8e2fb45a9');
INSERT INTO "tags" VALUES('pa6b2d09e8253c6c4052b097e4',0,'pa4e6cb452ae5127067897076a');
INSERT INTO "tags" VALUES('pa6b2d09e8253c6c4052b097e4',0,'pad3a45219cfbe1c52db0259e8');
INSERT INTO "tags" VALUES('pa893a71ec7c9018f3d96c8fb4',0,'pad3a45219cfbe1c52db0259e8');
INSERT INTO "tags" VALUES('pa8b942657376af3cb61669f2d',0,'pa4e6cb452ae5127067897076a');
INSERT INTO "tags" VALUES('pae1a8a3c4071fcfc84f05910e',0,'pa4e6cb452ae5127067897076a');
INSERT INTO "tags" VALUES('pae32be654f12c9191baac2662',0,'pad3a45219cfbe1c52db0259e8');
INSERT INTO "tags" VALUES('papresent',0,'pa28f54c0f3eac8bd8e2fb45a9');
INSERT INTO "tags" VALUES('papresent',0,'pa4e6cb452ae5127067897076a');
INSERT INTO "tags" VALUES('papresent',0,'pad3a45219cfbe1c52db0259e8');
INSERT INTO "tags" VALUES('si0b18f8409b8c4da368d28e41',-11901,'si270c9f72a76a8fea47148981');
INSERT INTO "tags" VALUES('si0b18f8409b8c4da368d28e41',-10000,'siea0be83f01ca36216671725e');
INSERT INTO "tags" VALUES('si648463457e6fac49e7336748',-11901,'si2cbe50f1c343cab002e61cf3');
INSERT INTO "tags" VALUES('si901fac08e3b464b12fab1d04',-11901,'si270c9f72a76a8fea47148981');
INSERT INTO "tags" VALUES('si901fac08e3b464b12fab1d04',-10000,'siea0be83f01ca36216671725e');
INSERT INTO "tags" VALUES('sia71976a11160580903b4ef71',-11901,'si270c9f72a76a8fea47148981');
INSERT INTO "tags" VALUES('sia71976a11160580903b4ef71',-10000,'siea0be83f01ca36216671725e');
INSERT INTO "tags" VALUES('sibcf89cba730a680e172a3814',-11901,'si2cbe50f1c343cab002e61cf3');
INSERT INTO "tags" VALUES('to4ccaab1d253883fdda494ce8',0,'to2bb80d537b1da3e38bd30361');
INSERT INTO "tags" VALUES('to4ccaab1d253883fdda494ce8',0,'tocef17db46f65ad0ef9abd775');
INSERT INTO "tags" VALUES('tob41765e7ebf61ad93bb831b8',0,'to867b6ccc2e1f2665733b8ff5');
INSERT INTO "tags" VALUES('toceb81d59fcccd8e8577fe3a3',0,'tod489fa3ca0cd074ac332cfce');
CREATE TABLE tallies (
    crowd TEXT, crowd_group TEXT, n INTEGER, PRIMARY KEY (crowd, crowd_group)
) WITHOUT ROWID;
INSERT INTO "tallies" VALUES('901fac08e3b464b12fab1d04','0example.org',2);
INSERT INTO "tallies" VALUES('bcf89cba730a680e172a3814','0example.org',1);
CREATE INDEX members ON facts (member) WHERE member IS NOT NULL;
CREATE TRIGGER added AFTER INSERT ON facts WHEN new.tags IS NOT NULL BEGIN
    INSERT INTO tags SELECT value, new.rank, new.key FROM json_each(new.tags);
    INSERT INTO tallies SELECT new.crowd, new.crowd_group, 1 WHERE new.member IS NOT NULL
        AND NOT EXISTS (SELECT 1 FROM facts WHERE member = new.member AND version != new.version)
        ON CONFLICT DO UPDATE SET n = n + 1;
    INSERT INTO days SELECT new.crowd, new.day, 1 WHERE new.day IS NOT NULL ON CONFLICT DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER deleted AFTER DELETE ON facts WHEN old.tags IS NOT NULL BEGIN
    DELETE FROM tags WHERE tag IN (SELECT value FROM json_each(old.tags))
        AND rank = old.rank AND key = old.key;
    UPDATE tallies SET n = n - 1 WHERE crowd = old.crowd AND crowd_group = old.crowd_group
        AND NOT EXISTS (SELECT 1 FROM facts WHERE member = old.member);
    DELETE FROM tallies WHERE crowd = old.crowd AND crowd_group = old.crowd_group AND n = 0;
    UPDATE days SET n = n - 1 WHERE crowd = old.crowd AND day = old.day;
    DELETE FROM days WHERE crowd = old.crowd AND day = old.day AND n = 0;
END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('facts',37);
COMMIT;
