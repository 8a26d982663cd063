<?xml version='1.0' encoding='UTF-8'?>
<debug source="weights8.tflite" optimised="v3/weights8_vela.tflite">
  <table name="source"><![CDATA["id","operator","kernel_w","kernel_h","ofm_w","ofm_h","ofm_d"
0,"FullyConnected",1,1,1,1,160
]]></table>
  <table name="optimised"><![CDATA["id","source_id","operator","kernel_w","kernel_h","ofm_w","ofm_h","ofm_d"
0,0,"FullyConnected",1,1,1,1,160
]]></table>
  <table name="queue"><![CDATA["offset","cmdstream_id","optimised_id"
296,0,0
]]></table>
  <table name="cmdstream"><![CDATA["id","file_offset"
0,44480
]]></table>
</debug>
