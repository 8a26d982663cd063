<?xml version='1.0' encoding='UTF-8'?>
<debug source="channels16.tflite" optimised="v3/channels16_vela.tflite">
  <table name="source"><![CDATA["id","operator","kernel_w","kernel_h","ofm_w","ofm_h","ofm_d"
0,"Conv2DBias",3,3,32,32,16
1,"Conv2DBias",3,3,32,32,16
2,"Conv2DBias",3,3,32,32,16
]]></table>
  <table name="optimised"><![CDATA["id","source_id","operator","kernel_w","kernel_h","ofm_w","ofm_h","ofm_d"
0,0,"Conv2DBias",3,3,32,32,16
1,1,"Conv2DBias",3,3,32,32,16
2,2,"Conv2DBias",3,3,32,32,16
]]></table>
  <table name="queue"><![CDATA["offset","cmdstream_id","optimised_id"
336,0,0
408,0,1
484,0,2
]]></table>
  <table name="cmdstream"><![CDATA["id","file_offset"
0,3904
]]></table>
</debug>
