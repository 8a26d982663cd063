<?xml version='1.0' encoding='UTF-8'?>
<!-- SPDX-License-Identifier: MIT -->
<!-- In the layout of Vela 5, for the stream in version1.data, with names that must stay text. -->
<debug>
<table name="perf">
<![CDATA[
"id","source_id","optimised_id","operator","name","op_cycles"
11,1,1,"Conv2D","=HYPERLINK(""x"",1)",100
12,2,2,"Conv2D","</title></script><img src=x onerror=""alert(1)"">&amp;",200
13,3,3,"Conv2D","two
lines	and ]]>&#x202e;&#x9b;<![CDATA[reversed \ 層層層層層層層層層層層層層層層層層層層層",300
14,4,4,"LUT","two",0
]]>
</table>
<table name="group">
<![CDATA[
"id","group_id"
14,13
]]>
</table>
<table name="queue">
<![CDATA[
"offset","cmdstream_id","optimised_id","scheduled_id"
244,1,1,11
492,1,1,11
740,1,1,11
988,1,2,12
1236,1,2,12
1456,1,2,12
1620,1,3,13
1868,1,3,13
2032,1,3,13
]]>
</table>
<table name="optimised">
<![CDATA[
"id","source_id","operator","ofm_w","ofm_h","ofm_d"
1,1,"Conv2D",17,16,128
2,2,"Conv2D",17,16,64
3,3,"Conv2D",17,16,16
]]>
</table>
<table name="source">
<![CDATA[
"id","operator","ofm_w","ofm_h","ofm_d","ext_key"
1,"@SUM(A1)",17,16,128,0
2,"<img src=x>",17,16,64,1
3,"Conv2D",100000,100000,100000,2
4,"Sigmoid",17,16,16,3
]]>
</table>
</debug>
